"""Built from kernel/colour.cpp."""

from pedbayes_ros.core.arrays import Array

def histograms(
    pixels: Array, weights: Array, logs: Array, hue_range: float, stripes: int, lights: int, hues: int, /
) -> Array: ...
def overlaps(a: Array, b: Array, /) -> tuple[Array, Array]: ...
