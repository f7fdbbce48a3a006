"""Whether a person could be seen in a picture. Brightness alone says little: dim and foggy pictures are still read."""

import math
from functools import lru_cache

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.frame import Frame

WORKING_SIDE_PX = 300  # roughly; the picture is shrunk by a whole factor
COARSE = 4  # working pixels to a side of a coarse one, in which little sensor noise is left
TILE = 5  # coarse pixels to its side

# In grey levels.
LEAST_CONTRAST, LOW_CONTRAST = 2.5, 8.0
LEAST_DETAIL = 0.75  # JPEG leaves nearly this much on a covered lens
DARK, BURNT_OUT = 32, 245

LEAST_SNR, LEAST_SNR_AT_LOW_CONTRAST = 1.5, 4.5
MOST_BURNT_SHARE = 0.65
MOST_BLIND_SHARE, MIDDLE_SHARE = 0.4, 0.25  # of the view's width
LOWER_SHARE, DARKER = 0.4, 0.3  # of its height, and of the grey of its brighter parts
LEAST_UNEVENNESS = 2.2  # the detail of the busiest tiles over that of the calmest
SPECKLE_RATIO = 10.0  # of the energy in bright points to that in dark ones. Photographs stay under 7
BLUR_LAG, MOST_CORRELATION = 6, 0.3  # working pixels. A smear of about 25 px in 640 reaches that

NOISE_FILTER = np.outer([1, -2, 1], [1, -2, 1]) / 6  # Immerkaer's: it passes white noise, and no straight edge
DETAIL_FILTER = np.array([[1, 2, 1], [2, -12, 2], [1, 2, 1]]) / 16  # it passes no smooth shading


def blindness(frame: Frame) -> str:
    """Why nobody could be seen anywhere in it, in words that follow "the picture is"; or ""."""
    if (levels := _levels(frame)) is None:
        return "too small"
    fine, coarse, detail = levels
    if np.count_nonzero(fine >= BURNT_OUT) > MOST_BURNT_SHARE * fine.size:
        return "saturated"
    contrast = cv2.meanStdDev(coarse)[1].item()
    noise = _quantile(_tile_amplitudes(fine, NOISE_FILTER, COARSE * TILE), 0.25)

    least_snr = LEAST_SNR_AT_LOW_CONTRAST if contrast < LOW_CONTRAST else LEAST_SNR
    is_noise = contrast < least_snr * noise
    if is_noise or contrast < LEAST_CONTRAST or _is_grain(detail):
        if np.median(coarse) < DARK:
            return "black or too dark"
        return "noise alone" if is_noise and noise > LEAST_CONTRAST else "covered, or a bare wall"
    if max(_slope_correlation(fine), _slope_correlation(cv2.transpose(fine))) > MOST_CORRELATION:
        return "too blurred"
    return ""


def partial_blindness(frame: Frame) -> str:
    """The same, if it is so in the middle of the view, or in much of it."""
    is_blind = blind_strips(frame)
    is_in_the_middle = np.abs(np.linspace(-1, 1, len(is_blind))) <= MIDDLE_SHARE
    if is_blind.mean() > MOST_BLIND_SHARE or is_blind[is_in_the_middle].all():
        return "covered in part, or shows a bare wall with no floor: check the lens"
    return ""


def is_speckled(frame: Frame) -> bool:
    """Whether a grey picture is full of bright points, as a depth camera's projector casts them."""
    if np.diff(frame.image[:: COARSE * TILE, :: COARSE * TILE]).any() or (levels := _levels(frame)) is None:
        return False
    points = levels[0] - cv2.medianBlur(levels[0], TILE)
    bright, dark = np.sum(points.clip(0) ** 2), np.sum(points.clip(None, 0) ** 2)
    return bool(bright > SPECKLE_RATIO * dark and points.std() > levels[0].std() / 2)


@lru_cache(maxsize=1)
def blind_strips(frame: Frame) -> Array:
    """For strips of the picture from left to right, whether somebody in that direction could not be seen.

    A wall above a floor has detail where they meet, and anybody before it would have. So a strip is blind only if it
    has none down to the bottom, or if its lower part has none and is dark.
    """
    if (levels := _levels(frame)) is None:
        return np.ones(1, bool)
    _, coarse, detail = levels
    is_plain, grey = detail < LEAST_DETAIL, _shrunk(coarse, TILE)
    is_dark = grey < DARKER * _quantile(grey, 0.9)
    lower = math.floor((1 - LOWER_SHARE) * len(grey))
    return is_plain[len(grey) // 4 :].all(axis=0) | (is_plain & is_dark)[lower:].all(axis=0)


@lru_cache(maxsize=1)
def _levels(frame: Frame) -> tuple[Array, Array, Array] | None:
    """The working picture, the coarse one, and the detail in each tile of that."""
    factor = max(round(math.sqrt(frame.grey.size) / WORKING_SIDE_PX), 1)
    if min(frame.grey.shape) < factor * COARSE * TILE:
        return None
    fine = _shrunk(frame.grey, factor).astype(np.float32)
    coarse = _shrunk(fine, COARSE)
    return fine, coarse, _tile_amplitudes(coarse, DETAIL_FILTER, TILE)


def _quantile(values: Array, share: float) -> float:
    """`np.quantile`, which costs more than all the filters here."""
    return float(np.interp(share * (values.size - 1), np.arange(values.size), np.sort(values, axis=None)))


def _shrunk(grey: Array, factor: int) -> Array:
    rows, columns = grey.shape[0] // factor, grey.shape[1] // factor
    return cv2.resize(
        grey[len(grey) - rows * factor :, : columns * factor], (columns, rows), interpolation=cv2.INTER_AREA
    )


def _tile_amplitudes(grey: Array, kernel: Array, side_px: int) -> Array:
    """The root mean square of the filtered picture, in each tile."""
    filtered = cv2.filter2D(grey, -1, kernel)
    filtered[[0, -1]] = filtered[:, [0, -1]] = 0
    return np.sqrt(_shrunk(filtered * filtered, side_px))


def _is_grain(detail: Array) -> bool:
    """All tiles have about the same."""
    return _quantile(detail, 0.97) <= LEAST_UNEVENNESS * _quantile(detail, 0.1)


def _slope_correlation(grey: Array) -> float:
    """Between the slopes along a row, `BLUR_LAG` apart. It is near 0 for sharp edges, and near 1 for wide ramps."""
    rows = cv2.resize(grey[: len(grey) // 4 * 4], None, fx=1, fy=1 / 4, interpolation=cv2.INTER_AREA)
    slopes = rows[:, 2:] - rows[:, :-2]
    mean, sigma = cv2.meanStdDev(slopes)
    product = cv2.mean(slopes[:, BLUR_LAG:] * slopes[:, :-BLUR_LAG])[0]
    return (product - mean.item() ** 2) / (sigma.item() ** 2 + 1e-6)
