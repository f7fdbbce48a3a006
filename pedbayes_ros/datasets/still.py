"""A photograph with its people, from which the networks learn."""

from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.datasets.image_folder import read_image

# Where a body may be expected to fill its box: all but the corners.
OCTAGON = np.array([(0.3, 0), (0.7, 0), (1, 0.2), (1, 0.8), (0.75, 1), (0.25, 1), (0, 0.8), (0, 0.2)])


def size_of(path: Path) -> tuple[int, int]:
    """Reads the whole image, so that a damaged one is refused before the long work."""
    height, width = read_image(path).shape[:2]
    return width, height


@dataclass(frozen=True, eq=False)
class Figure:
    """One labelled person. The box holds what is visible of them."""

    box: Array
    polygons: list[Array] = field(default_factory=list)  # their silhouette, if it is labelled
    keypoints: Array | None = None  # (17, 3) in COCO's order: x, y, and 0 where it is not labelled

    @property
    def outline(self) -> list[Array]:
        return self.polygons or [self.box[:2] + OCTAGON * self.box[2:]]

    def warped_box(self, warp: Array) -> Array:
        """The box around their outline, after an affine warp."""
        points = np.vstack(self.outline) @ warp[:, :2].T + warp[:, 2]
        return np.r_[points.min(axis=0), np.ptp(points, axis=0)]

    def mask(self, size: tuple[int, int], warp: Array | None = None) -> Array:
        """1 on the person, in a picture of `size` that the affine `warp` leads to."""
        warp = np.eye(2, 3) if warp is None else warp
        corners = [np.round(points @ warp[:, :2].T + warp[:, 2] - 0.5).astype(np.int32) for points in self.outline]
        return cv2.fillPoly(np.zeros(size[::-1], np.uint8), corners, (1,))


@dataclass(frozen=True, eq=False)
class Still:
    path: Path
    size: tuple[int, int]
    people: list[Figure]
    crowds: Array  # boxes that may hold people without a label of their own; they teach nothing

    def image(self) -> Array:
        return read_image(self.path)

    @property
    def boxes(self) -> Array:
        return np.reshape([person.box for person in self.people], (-1, 4))
