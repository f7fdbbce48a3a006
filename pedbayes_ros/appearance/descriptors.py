"""A descriptor for each band across a body: its colours, and its texture by MobileNetV4's first layers."""

import cv2
import numpy as np

from pedbayes_ros.appearance.colour import coarse_histograms
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.detection.convolution import convolutions

CELL_PX, ROWS, COLUMNS = 8, 14, 4  # the rows span the body's height
BANDS, BAND_SIGMA_ROWS = 7, 1.0
MARGIN = 1  # cells of context on each side
SAMPLES = 3  # of colour, along a cell's side
STEM_CHANNELS = 64
MEAN_GREY, GREY_SIGMA = 115, 60  # the same for all, since how dark a coat is tells people apart
LEAST_SHOWN = 0.3  # of a band

_BAND_ROWS = (np.arange(BANDS) + 0.5) * ROWS / BANDS - 0.5
_ROWS_IN_BANDS = np.exp(-((np.subtract.outer(_BAND_ROWS, np.arange(ROWS)) / BAND_SIGMA_ROWS) ** 2) / 2)


class Descriptors:
    def __init__(self, stem: Part, silhouette: Array) -> None:
        self._layers, self._figure = convolutions(stem, STEM_CHANNELS), _on_cells(silhouette) + 1e-6
        self._band_masses = _ROWS_IN_BANDS @ self._figure.sum(axis=1)
        self.band_weights = np.sqrt(self._band_masses) / np.sqrt(self._band_masses).sum()

    def cells(self, picture: Pyramid, box: Array, columns: int = COLUMNS) -> Array:
        """(ROWS, columns, channels), about the middle of `box`. Roots even out the channels' variances."""
        size = (columns + 2 * MARGIN) * CELL_PX, (ROWS + 2 * MARGIN) * CELL_PX
        x, y = box[:2] + box[2:] / 2
        crop = picture.crop(x, y, ROWS * CELL_PX / box[3], size)
        texture = self._layers.run((crop.astype(np.float32) - MEAN_GREY) / GREY_SIGMA)[0]

        body = crop[MARGIN * CELL_PX : -MARGIN * CELL_PX, MARGIN * CELL_PX : -MARGIN * CELL_PX]
        samples = cv2.resize(body, (columns * SAMPLES, ROWS * SAMPLES), interpolation=cv2.INTER_AREA)
        by_cell = samples.reshape(ROWS, SAMPLES, columns, SAMPLES, 3).swapaxes(1, 2).reshape(ROWS * columns, -1, 3)
        colours = coarse_histograms(by_cell).reshape(ROWS, columns, -1)
        return np.sqrt(np.dstack([texture[MARGIN:-MARGIN, MARGIN:-MARGIN], colours]))

    def bands(self, cells: Array, visible: Array | None = None) -> tuple[Array, Array]:
        """The means (BANDS, channels) over what is in view of the silhouette, and that share of each band."""
        weights = self._figure if visible is None else self._figure * _on_cells(visible)
        masses = _ROWS_IN_BANDS @ weights.sum(axis=1)
        means = _ROWS_IN_BANDS @ np.einsum("rc,rcd->rd", weights, cells) / (masses[:, None] + 1e-12)
        shares = masses / self._band_masses
        return means, np.where(shares > LEAST_SHOWN, shares, 0)


def _on_cells(grid: Array) -> Array:
    """From the silhouette's grid of square cells to the descriptors' cells, which span less of its width."""
    spare = max(round((grid.shape[1] - COLUMNS / ROWS * len(grid)) / 2), 0)
    middle = grid[:, spare : grid.shape[1] - spare].astype(np.float32)
    return cv2.resize(middle, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
