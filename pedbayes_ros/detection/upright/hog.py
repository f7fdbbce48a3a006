"""The HOG/SVM scan: windows at every position and size, shrunk to the body and grouped."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from pedbayes_ros import _hog
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import group as group_boxes
from pedbayes_ros.core.pyramid import Pyramid

WINDOW_WIDTH, WINDOW_HEIGHT, STRIDE, PADDING = 64, 128, 8, 24
NOMINAL_BODY_PX = 96  # the people that the SVM was trained on
BODY_PX = 0.78 * WINDOW_HEIGHT  # the people that it finds
BODY_ASPECT = 0.38
MERGE_IOU = 0.55  # of the windows that are averaged into one box


@dataclass(frozen=True)
class Level:
    """The image at one magnification, and the rows of windows to score on it. Row 0 starts at the image's top."""

    zoom: float
    rows: range

    @property
    def body_height_px(self) -> float:
        return BODY_PX / self.zoom

    def with_feet_between(self, first_px: float, last_px: float) -> "Level":
        first, last = ((row * self.zoom - (WINDOW_HEIGHT + BODY_PX) / 2) / STRIDE for row in (first_px, last_px))
        return Level(
            self.zoom, range(max(math.floor(first), self.rows.start), min(math.ceil(last) + 1, self.rows.stop))
        )


def levels(size: tuple[int, int], min_height_px: float, step: float, overhang_px: int = PADDING) -> list[Level]:
    """Every magnification at which a window fits, if it may hang that far over the top and the bottom."""
    found = []
    zoom = NOMINAL_BODY_PX / min_height_px
    while size[0] * zoom >= WINDOW_WIDTH / 2 and size[1] * zoom >= WINDOW_HEIGHT - min(overhang_px, 2 * PADDING + 8):
        last = (round(size[1] * zoom) + overhang_px - WINDOW_HEIGHT) // STRIDE
        found.append(Level(zoom, range(-overhang_px // STRIDE, last + 1)))
        zoom /= step
    return found


def bgra_pyramid(image: Array) -> Pyramid:
    return Pyramid(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA))


def scan(picture: Pyramid, weights: Array, plan: Iterable[Level], threshold: float) -> tuple[Array, Array]:
    """The body boxes and scores of the windows that score above `threshold`."""
    found = [np.zeros((0, 5))]
    for level in plan:
        if not level.rows or min(picture.size) < 2:
            continue
        size = round(picture.size[0] * level.zoom), round(picture.size[1] * level.zoom)
        origin = -PADDING, level.rows.start * STRIDE
        columns = (size[0] + 2 * PADDING - WINDOW_WIDTH) // STRIDE + 1
        grid = _hog.scan(picture.octave(level.zoom), weights, size, origin, (columns, len(level.rows)))
        row, column = (grid > threshold).nonzero()
        step_x, step_y = STRIDE * picture.size[0] / size[0], STRIDE * picture.size[1] / size[1]
        width, height = BODY_ASPECT * level.body_height_px, level.body_height_px
        windows = np.empty((len(row), 5))
        windows[:, 0] = step_x * column + (step_x * (origin[0] + WINDOW_WIDTH / 2) / STRIDE - width / 2)
        windows[:, 1] = step_y * row + (step_y * (origin[1] + WINDOW_HEIGHT / 2) / STRIDE - height / 2)
        windows[:, 2:4], windows[:, 4] = (width, height), grid[row, column]
        found.append(windows)
    windows = np.concatenate(found)
    return windows[:, :4], windows[:, 4]


def group(boxes: Array, scores: Array, threshold: float, suppress_iou: float, most: int) -> tuple[Array, Array]:
    """One box for each cluster of windows, best first: their mean, weighted by their margin over `threshold`."""
    leaders, means = group_boxes(boxes, scores - threshold + 1e-6, MERGE_IOU, suppress_iou, most)
    return means, scores[leaders]
