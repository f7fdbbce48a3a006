"""Whether a person could be seen in a picture. Brightness alone says little: dim and foggy pictures are still read."""

import math

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array

WORKING_SIDE_PX = 300  # roughly; the picture is shrunk by a whole factor
COARSE = 4  # working pixels to a side of a coarse one, in which little sensor noise is left
TILE = 5  # coarse pixels to its side

# In grey levels.
LEAST_CONTRAST, LOW_CONTRAST = 2.5, 8.0
LEAST_DETAIL = 0.75  # JPEG leaves nearly this much on a covered lens
DARK, BURNT_OUT = 32, 245

LEAST_SNR, LEAST_SNR_AT_LOW_CONTRAST = 1.5, 4.5
MOST_BURNT_SHARE = 0.65
LEAST_DETAILED_SHARE = 0.25  # a caption on a blank screen, or a gap beside a cover, has less
LEAST_UNEVENNESS = 2.2  # the detail of the busiest tiles over that of the calmest
BLUR_LAG, MOST_CORRELATION = 6, 0.3  # working pixels. A smear of about 25 px in 640 reaches that

NOISE_FILTER = np.outer([1, -2, 1], [1, -2, 1]) / 6  # Immerkaer's: it passes white noise, and no straight edge
DETAIL_FILTER = np.array([[1, 2, 1], [2, -12, 2], [1, 2, 1]]) / 16  # it passes no smooth shading


def blindness(image: Array) -> str:
    """Why nobody could be seen in it, in words that follow "the picture is"; or ""."""
    factor = max(round(math.sqrt(image.shape[0] * image.shape[1]) / WORKING_SIDE_PX), 1)
    if min(image.shape[:2]) < factor * COARSE * TILE:
        return "too small"
    fine = _shrunk(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), factor).astype(np.float32)
    if np.count_nonzero(fine >= BURNT_OUT) > MOST_BURNT_SHARE * fine.size:
        return "saturated"
    coarse = _shrunk(fine, COARSE)
    contrast = coarse.std()
    noise = _quantile(_tile_amplitudes(fine, NOISE_FILTER, COARSE * TILE), 0.25)

    least_snr = LEAST_SNR_AT_LOW_CONTRAST if contrast < LOW_CONTRAST else LEAST_SNR
    is_noise = contrast < least_snr * noise
    if is_noise or contrast < LEAST_CONTRAST or not _has_detail(coarse):
        if np.median(coarse) < DARK:
            return "black or too dark"
        return "noise alone" if is_noise and noise > LEAST_CONTRAST else "covered, or a bare wall"
    if max(_slope_correlation(fine), _slope_correlation(cv2.transpose(fine))) > MOST_CORRELATION:
        return "too blurred"
    return ""


def _quantile(values: Array, share: float) -> float:
    """`np.quantile`, which costs more than all the filters here."""
    return float(np.interp(share * (values.size - 1), np.arange(values.size), np.sort(values, axis=None)))


def _shrunk(grey: Array, factor: int) -> Array:
    rows, columns = grey.shape[0] // factor, grey.shape[1] // factor
    return cv2.resize(grey[: rows * factor, : columns * factor], (columns, rows), interpolation=cv2.INTER_AREA)


def _tile_amplitudes(grey: Array, kernel: Array, side_px: int) -> Array:
    """The root mean square of the filtered picture, in each tile."""
    filtered = cv2.filter2D(grey, -1, kernel)
    filtered[[0, -1]] = filtered[:, [0, -1]] = 0
    return np.sqrt(_shrunk(filtered * filtered, side_px))


def _has_detail(coarse: Array) -> bool:
    """Enough tiles must have some, and not all the same: that is grain."""
    detail = _tile_amplitudes(coarse, DETAIL_FILTER, TILE)
    calm, busy = _quantile(detail, 0.1), _quantile(detail, 0.97)
    return bool(np.mean(detail > LEAST_DETAIL) >= LEAST_DETAILED_SHARE and busy > LEAST_UNEVENNESS * calm)


def _slope_correlation(grey: Array) -> float:
    """Between the slopes along a row, `BLUR_LAG` apart. It is near 0 for sharp edges, and near 1 for wide ramps."""
    rows = cv2.resize(grey[: len(grey) // 4 * 4], None, fx=1, fy=1 / 4, interpolation=cv2.INTER_AREA)
    slopes = rows[:, 2:] - rows[:, :-2]
    mean, sigma = cv2.meanStdDev(slopes)
    product = cv2.mean(slopes[:, BLUR_LAG:] * slopes[:, :-BLUR_LAG])[0]
    return (product - mean.item() ** 2) / (sigma.item() ** 2 + 1e-6)
