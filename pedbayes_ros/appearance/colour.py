"""What people wear: colour histograms of stripes of the ISM's silhouette, without what nearer people cover."""

from dataclasses import dataclass, field

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import centres
from pedbayes_ros.core.pyramid import Pyramid

STRIPES, LIGHT_BINS, HUE_BINS = 4, 8, 5
COARSE_BINS = 6, 3  # of light, and of each hue
DARK_OFFSET = 60  # added before taking logs, so that noise in the dark has no hue
HUE_RANGE = 0.2
MEMORY_S = 2.0

_LOGS = np.log(np.arange(256, dtype=np.float32) / DARK_OFFSET + 1)
# From logs of blue, green and red to lightness and two opponent hues, in bins.
_TO_BINS = np.array([[1 / 3, 0, -1], [1 / 3, -1, 0.5], [1 / 3, 1, 0.5]], np.float32)
_TO_BINS *= np.array([(LIGHT_BINS - 1) / _LOGS[-1], *[(HUE_BINS - 1) / 2 / HUE_RANGE] * 2], np.float32)


def histograms(picture: Pyramid, boxes: Array, weights: Array) -> Array:
    """(N, STRIPES, bins). A stripe sums to its part of `weights` (N, rows, columns), which spans the box's height."""
    count, rows, columns = weights.shape
    crops = np.empty((count, rows, columns, 3), np.uint8)
    for i, ((x, y), height) in enumerate(zip(centres(boxes).tolist(), boxes[:, 3].tolist(), strict=True)):
        crops[i] = picture.crop(x, y, rows / height, (columns, rows))
    shape = count, STRIPES, rows * columns // STRIPES
    light, *hues = (_LOGS[crops].reshape(-1, 3) @ _TO_BINS).T.reshape(3, *shape)
    red, yellow = (_shared(hue + (HUE_BINS - 1) / 2, HUE_BINS) for hue in hues)
    hue = (red[:, None] * yellow).reshape(HUE_BINS**2, *shape)
    found = (_shared(light, LIGHT_BINS) * weights.reshape(shape)).transpose(1, 2, 0, 3) @ hue.transpose(1, 2, 3, 0)
    return found.reshape(count, STRIPES, LIGHT_BINS * HUE_BINS**2)


def coarse_histograms(cells: Array) -> Array:
    """Of the pixels (N, pixels, 3) of each cell, in fewer bins than a stripe's histogram has."""
    light, red, yellow = (_LOGS[cells] @ _TO_BINS).transpose(2, 0, 1)
    lights, hues = COARSE_BINS
    hue_scale = (hues - 1) / (HUE_BINS - 1)
    reds, yellows = (_shared(hue * hue_scale + (hues - 1) / 2, hues) for hue in (red, yellow))
    in_hues = (reds[:, None] * yellows).reshape(hues**2, *light.shape)
    in_lights = _shared(light * (lights - 1) / (LIGHT_BINS - 1), lights)
    return (in_lights.transpose(1, 0, 2) @ in_hues.transpose(1, 2, 0)).reshape(len(cells), -1) / cells.shape[1]


def _shared(values: Array, bins: int) -> Array:
    """Each value's share in each bin; the bins come first."""
    return np.maximum(1 - np.abs(np.subtract.outer(np.arange(bins, dtype=np.float32), values.clip(0, bins - 1))), 0)


def nearness(a: Array, b: Array) -> tuple[Array, Array]:
    """For each pair: minus the log of the Bhattacharyya distance over what both show, and the share that this is."""
    a_mass, b_mass = a.sum(axis=2), b.sum(axis=2)
    overlap = np.einsum("isb,jsb->ijs", np.sqrt(a), np.sqrt(b)) / np.sqrt(a_mass[:, None] * b_mass + 1e-12)
    common = np.minimum(a_mass[:, None], b_mass)
    distance = 1 - (overlap * common).sum(axis=2) / (common.sum(axis=2) + 1e-9)
    return -np.log(np.maximum(distance, 1e-3)), common.sum(axis=2)


@dataclass(eq=False)
class Clothes:
    """A fading mean of one person's uncovered sightings. Until there is one, their latest sighting stands in."""

    mean: Array = field(default_factory=lambda: np.zeros((STRIPES, LIGHT_BINS * HUE_BINS**2), np.float32))
    sightings: int = 0
    learnt_s: float = 0.0

    def learn(self, histogram: Array, is_clear: bool, time_s: float) -> None:
        """A stripe fades only as far as the sighting shows it."""
        elapsed_s, self.learnt_s = abs(time_s - self.learnt_s), time_s
        is_first = self.sightings == 0
        if is_clear:
            self.sightings += 1
        if is_first:
            self.mean = histogram
        elif is_clear:
            share = max(1 / self.sightings, min(elapsed_s / MEMORY_S, 0.2))
            shown = np.minimum(histogram.sum(axis=1) / (self.mean.sum(axis=1) + 1e-9), 1)
            self.mean = self.mean + share * (histogram - shown[:, None] * self.mean)
