"""Built from kernel/module.cpp."""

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

def colour_histograms(
    pixels: Array, weights: Array, logs: Array, hue_range: float, stripes: int, lights: int, hues: int, /
) -> Array: ...
def colour_overlaps(a: Array, b: Array, /) -> tuple[Array, Array]: ...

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

def mixtures(means: Array, covariances: Array, weights: Array, /) -> tuple[Array, Array]:
    """The means (N, K, D) and covariances of K mixtures, by `weights` (N, K, modes), of each row's modes."""

def gaussian_fit(innovations: Array, covariances: Array, /) -> tuple[Array, Array, Array]:
    """Each innovation's chi-square, and its covariance's log determinant and inverse."""

def percentiles(densities: Array, shares: tuple[float, ...], /) -> Array:
    """For each share and each row: how many of its cells hold that share of its sum, with a fraction."""

def hog_scan(
    bgra: Array, weights: Array, size: tuple[int, int], origin: tuple[int, int], grid: tuple[int, int], lanes: int = 16
) -> Array: ...
def hessian_laplace(blurs: Array, sigmas: Array, threshold: float, /) -> Array: ...
def shape_contexts(dx: Array, dy: Array, edges: Array, discs: Array, /) -> Array: ...
def best_matches(similarity: Array, threshold: float, most: int, /) -> Array: ...
def paint(
    discs: Array, feature: Array, patch: Array, weight: Array, patches: Array, columns: int, rows: int, /
) -> Array: ...

class Matched:
    def __init__(self, points: Array, entries: Array, activation: Array, signatures: Array, /) -> None: ...

class Voter:
    def __init__(self, entries: Array, table: Array, signatures: Array, /) -> None: ...
    def accumulate(
        self, features: Matched, shortest: float, tallest: float, cell: float, columns: int, rows: int, /
    ) -> Array: ...
    def climb(
        self, features: Matched, at: tuple[float, ...], radii: tuple[float, ...], steps: int, /
    ) -> tuple[tuple[float, float, float], Array, Array, Array]: ...

def lines_of_sight(
    positions: Array, camera: Array, axes: Array, least_range: float, /
) -> tuple[Array, Array, Array, Array, Array]:
    """The columns of `LinesOfSight`. The rows of `axes` are right, ahead and up."""

def cells_in_view(
    boxes: Array, others: Array, grid: tuple[int, ...], size: tuple[int, int], half_width: float, /
) -> tuple[Array, Array]:
    """What `visibility.in_view` gives. Whoever's feet are lower covers `half_width` of their height to each side."""
