"""Built from kernel/hog.cpp."""

from pedbayes_ros.core.arrays import Array

def scan(
    bgra: Array, weights: Array, size: tuple[int, int], origin: tuple[int, int], grid: tuple[int, int], lanes: int = 16
) -> Array: ...
