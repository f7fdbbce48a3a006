"""A depth image that is aligned with the colour image (REP-118), raw or as image_transport's compressedDepth."""

import struct
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array, changed
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.intake.encodings import check_size

T = TypeVar("T")
ENCODINGS = {"16uc1": ("u2", 0.001), "mono16": ("u2", 0.001), "32fc1": ("f4", 1.0)}  # the type, and metres a unit
MOST_APART_S = 0.06  # between the two images' stamps
MOST_ASPECT_ERROR = 0.02
TOO_NEAR_M = 0.2  # stands for -Inf (REP-117)
QUANTISATION, PNG_SIZE = struct.Struct("<4xff"), struct.Struct(">12xII")  # before the PNG; after its signature


def paired(stamped: Iterable[tuple[int, T]], stamp_ns: int) -> T:
    """The one that belongs to an image of that stamp."""
    own_ns, nearest = min(stamped, key=lambda one: abs(one[0] - stamp_ns), default=(0, None))
    if nearest is None or abs(own_ns - stamp_ns) > MOST_APART_S * 1e9:
        raise InputError(f"none has come whose stamp is within {MOST_APART_S} s of the colour image's")
    return nearest


def with_depth(frame: Frame, read: Callable[[tuple[int, int]], Array]) -> Frame:
    """`read` gives the depth for an image of that size. A bad one costs no frame."""
    try:
        return changed(frame, depth=read(frame.scene.view.source_size))
    except InputError as error:
        return changed(frame, depth_problem=str(error))


def decode_depth(message: Any, colour_size: tuple[int, int], colour_frame_id: str = "") -> Array:
    """Metres along the optical axis, with NaN for holes. It may have another resolution than the colour image."""
    own_id, colour_id = message.header.frame_id.lstrip("/"), colour_frame_id.lstrip("/")
    if own_id and colour_id and own_id != colour_id:
        raise InputError(f"it is in {own_id}, so it is not aligned with {colour_id}: take the driver's aligned depth")
    metres = _raw(message) if hasattr(message, "encoding") else _unpacked(message)
    height, width = metres.shape
    if abs(width / height * colour_size[1] / colour_size[0] - 1) > MOST_ASPECT_ERROR:
        raise InputError(f"the depth image is {width}x{height}, so it is not aligned with the colour image")
    metres[metres == -np.inf] = TOO_NEAR_M
    return np.where(np.isfinite(metres) & (metres > 0), metres, np.float32(np.nan))


def _raw(message: Any) -> Array:
    encoding, width, height, step = message.encoding, message.width, message.height, message.step
    if encoding.lower() not in ENCODINGS:
        raise InputError(f"the depth image is {encoding}, and must be 16UC1 or 32FC1")
    name, unit_m = ENCODINGS[encoding.lower()]
    check_size(width, height)
    kind = np.dtype(f"{'>' if message.is_bigendian else '<'}{name}")
    if step < width * kind.itemsize or len(message.data) < step * (height - 1) + width * kind.itemsize:
        raise InputError(f"the depth image's data is too short for {width}x{height} {encoding} with step {step}")
    return np.ndarray((height, width), kind, message.data, strides=(step, kind.itemsize)) * np.float32(unit_m)


def _unpacked(message: Any) -> Array:
    """A PNG of 16 bits, which holds millimetres, or for 32FC1 a quantised inverse depth."""
    before, signature, after = bytes(message.data).partition(b"\x89PNG")
    if len(after) < PNG_SIZE.size or len(before) not in (0, QUANTISATION.size):
        raise InputError(f"the depth image's format is {message.format!r}, and must be compressedDepth with PNG")
    check_size(*PNG_SIZE.unpack_from(after))
    levels = cv2.imdecode(np.frombuffer(signature + after, np.uint8), cv2.IMREAD_UNCHANGED)
    if levels is None or levels.dtype != np.uint16 or levels.ndim != 2:
        raise InputError("the depth image is damaged, or is no grey PNG of 16 bits")
    if not (before and message.format.lower().startswith("32fc1")):
        return levels * np.float32(ENCODINGS["16uc1"][1])
    gain, offset = QUANTISATION.unpack(before)
    return np.divide(gain, levels - offset, out=np.zeros(levels.shape, np.float32), where=levels > 0)
