"""What the near network is shown, and what its outputs mean. Training and running share this."""

import math
from functools import lru_cache

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array

INPUT_PIXELS = 288 * 224
SIDE_STEP_PX = 32  # the network's coarsest stride
CELL_PX = 16
CONTRAST_FLOOR = 6.0  # grey levels, so that a bare wall's noise is not stretched into a picture

# A cell's outputs. The distances lead from its centre to the box's left, top, right and bottom.
LOGIT, LOG_DISTANCES, HEAD_LOGIT, GROUND_LOGIT = 0, slice(1, 5), 5, 6
OUTPUTS = 7
DISTANCE_UNIT_PX, LOG_DISTANCE_RANGE = 32.0, (-4.0, 3.0)


def input_size(size: tuple[int, int]) -> tuple[int, int]:
    """About the same shape at the network's resolution. Nothing is padded, so a border stays a border."""
    aspect = min(max(size[0] / size[1], 1 / 16), 16)
    rows = round(math.sqrt(INPUT_PIXELS / aspect) / SIDE_STEP_PX)
    columns = round(math.sqrt(INPUT_PIXELS * aspect) / SIDE_STEP_PX)
    return columns * SIDE_STEP_PX, rows * SIDE_STEP_PX


def standardise(picture: Array) -> Array:
    """The picture with its brightness and contrast taken out."""
    means, deviations = cv2.meanStdDev(picture)
    variance = np.mean(deviations**2) + np.var(means)
    values = picture.astype(np.float32)
    values -= np.float32(means.mean())
    values *= np.float32(1 / math.sqrt(variance + CONTRAST_FLOOR**2))
    return values


@lru_cache(maxsize=4)
def cell_centres(size: tuple[int, int]) -> Array:
    """In the input's pixels (N, 2), row by row."""
    rows, columns = np.mgrid[: size[1] // CELL_PX, : size[0] // CELL_PX]
    return (np.column_stack([columns.ravel(), rows.ravel()]) + 0.5) * CELL_PX
