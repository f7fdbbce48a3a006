"""Which parts of a body the camera can see."""

from pedbayes_ros import _kernels
from pedbayes_ros.core.arrays import Array

BODY_HALF_WIDTH = 0.17  # of somebody who covers another, as a share of their height
BODY_GRID = (12, 3)


def in_view(boxes: Array, others: Array, shape: tuple[int, ...], size: tuple[int, int]) -> tuple[Array, Array]:
    """On a grid of square cells over each box's height: the cells that no nearer one of `others` covers, and those
    inside a picture of `size`."""
    return _kernels.cells_in_view(boxes, others, shape, size, BODY_HALF_WIDTH)


def uncovered_shares(boxes: Array, others: Array) -> Array:
    """The share of each body that no nearer one of `others` covers."""
    free, _ = in_view(boxes, others, BODY_GRID, (0, 0))
    return free.mean(axis=(1, 2))
