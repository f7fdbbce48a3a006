"""Which parts of a body the camera can see."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import centres, rows_of

BODY_HALF_WIDTH = 0.17  # of somebody who covers another, as a share of their height
BODY_GRID = (12, 3)


def in_view(boxes: Array, others: Array, shape: tuple[int, ...], size: tuple[int, int]) -> tuple[Array, Array]:
    """On a grid of square cells over each box's height: the cells that no nearer one of `others` covers, and those
    inside a picture of `size`."""
    cell, middle = boxes[:, 3:] / shape[0], centres(boxes)
    ys = middle[:, 1:] + cell * (np.arange(shape[0]) - (shape[0] - 1) / 2)
    xs = middle[:, :1] + cell * (np.arange(shape[1]) - (shape[1] - 1) / 2)
    tops, soles = rows_of(others).T
    nearer = soles > rows_of(boxes)[:, 1:]
    rows = (ys[..., None] > tops) & nearer[:, None]
    columns = np.abs(xs[:, None] - centres(others)[:, :1]) < BODY_HALF_WIDTH * others[:, 3:]
    inside = ((ys > 0) & (ys < size[1]))[..., None] & ((xs > 0) & (xs < size[0]))[:, None]
    return rows.astype(np.float32) @ columns.astype(np.float32) == 0, inside


def uncovered_shares(boxes: Array, others: Array) -> Array:
    """The share of each body that no nearer one of `others` covers."""
    free, _ = in_view(boxes, others, BODY_GRID, (0, 0))
    return free.mean(axis=(1, 2))
