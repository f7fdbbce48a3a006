"""Built from kernel/boxes.cpp."""

from pedbayes_ros.core.arrays import Array

def intersection(a: Array, b: Array, /) -> Array:
    """The area that each of `a` shares with each of `b`."""

def iou(a: Array, b: Array, /) -> Array:
    """Intersection over union of each of `a` with each of `b`."""

def clip(boxes: Array, size: tuple[int, int], /) -> Array:
    """The part of each box inside a picture of that width and height."""

def near_border(boxes: Array, size: tuple[int, int], margins: tuple[float, float], /) -> Array:
    """Whether each left, top, right and bottom is within a pixel and a margin, in box heights, of the border."""

def group(boxes: Array, weights: Array, merge_iou: float, suppress_iou: float, most: int, /) -> tuple[Array, Array]:
    """NMS, heaviest first: each survivor's row, and the weighted mean of the boxes that overlap it by `merge_iou`."""
