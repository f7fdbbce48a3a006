"""Arithmetic on boxes, which are rows of left, top, width, height."""

import numpy as np

from pedbayes_ros import _kernels
from pedbayes_ros.core.arrays import Array

# How far short of the border a detector ends the box of somebody who is cut: sideways and in rows, in box heights.
BORDER_MARGINS = (0.01, 0.035)
SAME_IOU = 0.5  # above which two boxes are on one person

intersection, iou, clip, group = _kernels.intersection, _kernels.iou, _kernels.clip, _kernels.group


def area(boxes: Array) -> Array:
    return boxes[:, 2] * boxes[:, 3]


def centres(boxes: Array) -> Array:
    return boxes[:, :2] + boxes[:, 2:] / 2


def feet(boxes: Array) -> Array:
    """The middle of each lower edge."""
    return boxes[:, :2] + boxes[:, 2:] * (0.5, 1)


def around(middles: Array, sizes: Array) -> Array:
    return np.concatenate([middles - sizes / 2, sizes], axis=1)


def share_in_picture(boxes: Array, size: tuple[int, int]) -> Array:
    return area(clip(boxes, size)) / area(boxes)


def rows_of(boxes: Array) -> Array:
    """The rows (N, 2) of head and feet."""
    return boxes[:, 1::2].cumsum(axis=1)


def with_rows(boxes: Array, rows: Array) -> Array:
    found = boxes.astype(float)
    found[:, 1], found[:, 3] = rows[:, 0], np.maximum(rows[:, 1] - rows[:, 0], 1)
    return found


def cut_by_border(boxes: Array, size: tuple[int, int]) -> Array:
    """Whether the border cuts each box (N, 4) at its left, top, right and bottom."""
    return _kernels.near_border(boxes, size, BORDER_MARGINS)


def suppress(boxes: Array, scores: Array, iou: float, most: int) -> Array:
    """NMS: the rows that no better one overlaps by more than `iou`, best first."""
    return group(boxes, scores - scores.min(initial=0) + 1, 1.0, iou, most)[0]
