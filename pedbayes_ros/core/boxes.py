"""Arithmetic on boxes, which are rows of left, top, width, height."""

import numpy as np

from pedbayes_ros import _hog
from pedbayes_ros.core.arrays import Array

# How far short of the border a detector ends the box of somebody who is cut: sideways and in rows, in box heights.
BORDER_MARGINS = np.array([0.01, 0.035])


def area(boxes: Array) -> Array:
    return boxes[:, 2] * boxes[:, 3]


def centres(boxes: Array) -> Array:
    return boxes[:, :2] + boxes[:, 2:] / 2


def feet(boxes: Array) -> Array:
    """The middle of each lower edge."""
    return boxes[:, :2] + boxes[:, 2:] * (0.5, 1)


def around(middles: Array, sizes: Array) -> Array:
    return np.hstack([middles - sizes / 2, sizes])


def intersection(a: Array, b: Array) -> Array:
    """The area that each of `a` shares with each of `b`."""
    width = np.minimum.outer(a[:, 0] + a[:, 2], b[:, 0] + b[:, 2]) - np.maximum.outer(a[:, 0], b[:, 0])
    height = np.minimum.outer(a[:, 1] + a[:, 3], b[:, 1] + b[:, 3]) - np.maximum.outer(a[:, 1], b[:, 1])
    return np.maximum(width, 0) * np.maximum(height, 0)


def iou(a: Array, b: Array) -> Array:
    """Intersection over union of each of `a` with each of `b`."""
    shared = intersection(a, b)
    return shared / np.maximum(np.add.outer(area(a), area(b)) - shared, 1e-9)


def clip(boxes: Array, size: tuple[int, int]) -> Array:
    """The part of each box inside a picture of that width and height."""
    first = np.minimum(np.maximum(boxes[:, :2], 0), size)
    last = np.minimum(np.maximum(boxes[:, :2] + boxes[:, 2:], 0), size)
    return np.hstack([first, last - first])


def share_in_picture(boxes: Array, size: tuple[int, int]) -> Array:
    return area(clip(boxes, size)) / area(boxes)


def rows_of(boxes: Array) -> Array:
    """The rows (N, 2) of head and feet."""
    return np.column_stack([boxes[:, 1], boxes[:, 1] + boxes[:, 3]])


def with_rows(boxes: Array, rows: Array) -> Array:
    return np.column_stack([boxes[:, 0], rows[:, 0], boxes[:, 2], np.maximum(rows[:, 1] - rows[:, 0], 1)])


def cut_by_border(boxes: Array, size: tuple[int, int]) -> Array:
    """Whether the border cuts each box (N, 4) at its left, top, right and bottom."""
    margin = 1 + BORDER_MARGINS * boxes[:, 3:]
    return np.hstack([boxes[:, :2] < margin, boxes[:, :2] + boxes[:, 2:] > size - margin])


def group(boxes: Array, weights: Array, merge_iou: float, suppress_iou: float, most: int) -> tuple[Array, Array]:
    """NMS, heaviest first: each survivor's row, and the weighted mean of the boxes that overlap it by `merge_iou`."""
    leaders, means, _ = _hog.group(boxes, weights, merge_iou, suppress_iou, most)
    return leaders, means


def suppress(boxes: Array, scores: Array, iou: float, most: int) -> Array:
    """NMS: the rows that no better one overlaps by more than `iou`, best first."""
    return group(boxes, scores - scores.min(initial=0) + 1, 1.0, iou, most)[0]
