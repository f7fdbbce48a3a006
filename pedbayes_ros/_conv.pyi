"""Built from kernel/conv.cpp."""

from pedbayes_ros.core.arrays import Array

class Network:
    """Layer n makes map n + 1 of earlier maps, and map 0 is the picture: relu(convolution(source) + bias) + plus.

    A kernel is (size, size, inputs, outputs), with one input if it is depthwise. A row of `wiring` holds the source,
    the stride, whether there is a ReLU, and the map that is added (-1 for none), enlarged if it is half the size.
    """

    def __init__(self, kernels: list[Array], biases: list[Array], wiring: Array, lanes: int = 16) -> None: ...
    def run(self, pictures: Array) -> Array:
        """The last map of each picture (N, height, width, channels)."""
