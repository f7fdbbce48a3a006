"""A depth image that is aligned with the colour image (REP-118)."""

from typing import Any

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.intake.encodings import check_size

ENCODINGS = {"16uc1": ("u2", 0.001), "mono16": ("u2", 0.001), "32fc1": ("f4", 1.0)}  # the type, and metres a unit
MOST_APART_S = 0.06  # between the two images' stamps
MOST_ASPECT_ERROR = 0.02


def decode_depth(message: Any, colour_size: tuple[int, int]) -> Array:
    """Metres along the optical axis, with NaN for holes. It may have another resolution than the colour image."""
    encoding = getattr(message, "encoding", "a compressed image")
    if encoding.lower() not in ENCODINGS:
        raise InputError(f"the depth image is {encoding}, and must be 16UC1 or 32FC1")
    name, unit_m = ENCODINGS[encoding.lower()]
    width, height, step = message.width, message.height, message.step
    check_size(width, height)
    if abs(width / height * colour_size[1] / colour_size[0] - 1) > MOST_ASPECT_ERROR:
        raise InputError(f"the depth image is {width}x{height}, so it is not aligned with the colour image")
    kind = np.dtype(f"{'>' if message.is_bigendian else '<'}{name}")
    if step < width * kind.itemsize or len(message.data) < step * (height - 1) + width * kind.itemsize:
        raise InputError(f"the depth image's data is too short for {width}x{height} {encoding} with step {step}")
    metres = np.ndarray((height, width), kind, message.data, strides=(step, kind.itemsize)) * np.float32(unit_m)
    return np.where(np.isfinite(metres) & (metres > 0), metres, np.float32(np.nan))
