"""What people wear: colour histograms of stripes of the ISM's silhouette, without what nearer people cover."""

import numpy as np

from pedbayes_ros import _kernels
from pedbayes_ros.core.arrays import TINY, Array
from pedbayes_ros.core.boxes import centres
from pedbayes_ros.core.pyramid import Pyramid

STRIPES, LIGHT_BINS, HUE_BINS = 4, 8, 5
DARK_OFFSET = 60  # added before taking logs, so that noise in the dark has no hue
HUE_RANGE = 0.2  # of the difference of two logs, to each side of grey
LEAST_DISTANCE = 1e-3

_LOGS = np.log(np.arange(256) / DARK_OFFSET + 1)
_DARKNESS = np.linspace(1, 0, LIGHT_BINS) ** 2


def histograms(picture: Pyramid, boxes: Array, weights: Array) -> Array:
    """(N, STRIPES, light, red, yellow). A stripe sums to its part of `weights` (N, rows, columns), which spans the
    box's height."""
    _, rows, columns = weights.shape
    crops = [
        picture.crop(x, y, rows / h, (columns, rows)) for (x, y), h in zip(centres(boxes), boxes[:, 3], strict=True)
    ]
    pixels = np.array(crops, np.uint8).reshape(*weights.shape, picture.octave(1).shape[2])
    return _kernels.colour_histograms(pixels, weights, _LOGS, HUE_RANGE, STRIPES, LIGHT_BINS, HUE_BINS)


def nearness(a: Array, b: Array) -> tuple[Array, Array]:
    """For each pair: minus the log of the Bhattacharyya distance over what both show, and the share that this is."""
    overlap, shared = _kernels.colour_overlaps(a, b)
    return -np.log(np.maximum(1 - overlap / (shared + TINY), LEAST_DISTANCE)), shared


def dullness(histograms: Array) -> Array:
    """How grey each is, and how dark (N, 2), from 0 to 1."""
    shares = histograms.sum(axis=1)
    shares /= shares.sum(axis=(1, 2, 3), keepdims=True) + TINY
    greyness = shares[..., HUE_BINS // 2, HUE_BINS // 2].sum(axis=1) ** 2
    return np.column_stack([greyness, shares.sum(axis=(2, 3)) @ _DARKNESS])
