"""Built from kernel/conv.cpp."""

from pedbayes_ros.core.arrays import Array

class Network:
    """Layer n makes map n + 1 of earlier maps, and map 0 is the picture: relu(convolution(source) + bias) + plus.

    A kernel is (size, size, inputs, outputs), with one input if it is depthwise. A row of `wiring` holds the source,
    the stride, whether there is a ReLU, and the map that is added (-1 for none), enlarged if it is half the size.
    """

    path: str  # the vector width and the arithmetic that this processor allows

    def __init__(
        self,
        kernels: list[Array],
        biases: list[Array],
        wiring: Array,
        outputs: int,
        lanes: int = 16,
        in_bytes: bool = True,
    ) -> None:
        """Each head must have `outputs` channels. Large dense layers run in eight bits, where the processor can."""

    def run(self, picture: Array, mean: float, deviation: float) -> list[Array]:
        """The heads, which are the maps that no layer reads, for that 8-bit picture once it is standardised."""
