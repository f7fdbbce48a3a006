"""Built from kernel/sight.cpp."""

from pedbayes_ros.core.arrays import Array

def lines(
    positions: Array, camera: Array, axes: Array, least_range: float, /
) -> tuple[Array, Array, Array, Array, Array]:
    """The columns of `LinesOfSight`. The rows of `axes` are right, ahead and up."""

def cells(
    boxes: Array, others: Array, grid: tuple[int, ...], size: tuple[int, int], half_width: float, /
) -> tuple[Array, Array]:
    """What `visibility.in_view` gives. Whoever's feet are lower covers `half_width` of their height to each side."""
