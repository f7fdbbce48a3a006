"""Hessian-Laplace interest points, each described by a Shape Context."""

from dataclasses import dataclass

import cv2
import numpy as np

from pedbayes_ros import _kernels
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.pyramid import Pyramid

BODY_PX = 100  # people are scaled to this height, in training and around a box
REGION_SIZE = (64, 120)
SIGMAS = 1.6 * 2 ** (np.arange(-1, 4) / 3)  # an octave's three, and one on each side
BODY_OCTAVES = 2
BODY_REACH_PX = 22
MIN_RESPONSE = 20.0
RADIUS_SIGMAS = 8.0
CANNY = (6, 15)


@dataclass(frozen=True, eq=False)
class Features:
    points: Array  # (N, 4) x, y, sigma, grey level
    descriptors: Array  # of unit length


def extract(grey: Array, octaves: int, reach_px: float = np.inf) -> Features:
    """The features within `reach_px` of the picture's middle column."""
    points, descriptors = [np.zeros((0, 4), np.float32)], [np.zeros((0, 72), np.float32)]
    image: Array = grey.astype(np.float32)
    for octave in range(octaves):
        if min(image.shape) < 8:
            break
        blurs = np.empty((len(SIGMAS), *image.shape), np.float32)
        for blur, sigma in zip(blurs, SIGMAS, strict=True):
            cv2.GaussianBlur(image, (2 * int(3 * sigma) + 1,) * 2, sigma, blur)
        found = _kernels.hessian_laplace(blurs, SIGMAS, MIN_RESPONSE)
        found = found[np.abs(found[:, 0] * 2**octave - grey.shape[1] / 2) <= reach_px]
        dx, dy = cv2.spatialGradient(cv2.convertScaleAbs(blurs[0]))
        discs = found[:, :3] * (1, 1, RADIUS_SIGMAS)
        descriptors.append(_kernels.shape_contexts(dx, dy, cv2.Canny(dx, dy, *CANNY), discs))
        points.append(found * np.array([2**octave] * 3 + [1], np.float32))
        image = cv2.resize(image, None, fx=0.5, fy=0.5)
    histograms = np.vstack(descriptors)
    totals = histograms.sum(axis=1)
    return Features(np.vstack(points)[totals > 0], np.sqrt(histograms[totals > 0] / totals[totals > 0, None]))


@dataclass(frozen=True)
class Region:
    """The surroundings of a box, scaled so that the box is `BODY_PX` tall."""

    x: float
    y: float
    zoom: float
    size: tuple[int, int] = REGION_SIZE

    @classmethod
    def around(cls, box: Array, size: tuple[int, int] = REGION_SIZE) -> "Region":
        return cls(box[0] + box[2] / 2, box[1] + box[3] / 2, BODY_PX / max(box[3], 1), size)

    @property
    def body(self) -> tuple[float, float, float]:
        """The box's centre and height, in the region's pixels."""
        return self.size[0] / 2, self.size[1] / 2, BODY_PX

    def cut(self, picture: Pyramid) -> Array:
        return picture.crop(self.x, self.y, self.zoom, self.size, cv2.BORDER_REPLICATE)

    def to_frame(self, points: Array) -> Array:
        return (points - np.divide(self.size, 2)) / self.zoom + (self.x, self.y)
