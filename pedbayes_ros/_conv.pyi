"""Built from kernel/conv.cpp."""

from collections.abc import Sequence

from pedbayes_ros.core.arrays import Array

def forward(
    pictures: Array, weights: list[Array], biases: list[Array], strides: Sequence[int], lanes: int = 16
) -> Array: ...
