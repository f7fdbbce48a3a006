"""The library's arguments: what users have at hand is taken, and what cannot be meant is refused."""

import os
from datetime import datetime, timedelta
from numbers import Real
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.pose import Placement, Pose
from pedbayes_ros.datasets.calibration_file import read_calibration
from pedbayes_ros.intake.calibration import CameraInfo
from pedbayes_ros.intake.encodings import check_size, eight_bit

TO_BGR = {1: cv2.COLOR_GRAY2BGR, 4: cv2.COLOR_BGRA2BGR}
LATEST_S = 2**32  # the year 2106


def camera_info(calibration: Any) -> CameraInfo | None:
    if calibration is None:
        return None
    if isinstance(calibration, str | os.PathLike):
        return read_calibration(Path(calibration).expanduser())
    matrix = _numbers(calibration)
    if matrix.shape != (3, 3) or matrix[2, :2].any():
        raise InputError("calibration must be a file, or a 3x3 camera matrix whose last row is 0, 0, 1")
    return CameraInfo(0, 0, tuple(matrix.ravel().tolist()))


def bgr(image: Any) -> Array:
    """A copy, since the caller may fill the same array with the next picture."""
    is_array = isinstance(image, np.ndarray) and image.dtype in (np.uint8, np.uint16)
    if not is_array or image.ndim not in (2, 3) or np.atleast_3d(image).shape[2] not in (1, 3, 4):
        given = f"{image.dtype} of shape {image.shape}" if isinstance(image, np.ndarray) else type(image).__name__
        raise InputError(f"the image must be a BGR or grey array of uint8 or uint16, not {given}")
    check_size(image.shape[1], image.shape[0])
    pixels = eight_bit(np.atleast_3d(image))
    return cv2.cvtColor(pixels, TO_BGR[pixels.shape[2]]) if pixels.shape[2] in TO_BGR else pixels.copy()


def stamp_ns(time_s: Any) -> int:
    if isinstance(time_s, np.datetime64 | np.timedelta64):
        time_s = (time_s + np.timedelta64(0, "ns")).astype(np.int64) / 1e9
    elif isinstance(time_s, datetime | timedelta):
        time_s = time_s.timestamp() if isinstance(time_s, datetime) else time_s.total_seconds()
    if not isinstance(time_s, Real) or not abs(float(time_s)) < LATEST_S:
        raise InputError(f"time_s must be a number of seconds, a datetime or a timedelta, not {time_s!r}")
    return round(float(time_s) * 1e9)


def outside(boxes: Any, is_read: bool) -> Array | None:
    if (boxes is not None) != is_read:
        raise InputError('boxes and detector="external" go together: pass both, with boxes=[] for nobody, or neither')
    if boxes is None:
        return None
    rows = _numbers(boxes)
    if rows.size and rows.shape[1:] != (5,):
        raise InputError("boxes must be rows of five numbers: left, top, width, height and score")
    return rows.reshape(-1, 5)


def placement(pose: Any) -> Placement:
    if pose is None:
        return Placement()
    matrix = _numbers(pose)
    rotation, is_whole = matrix[:3, :3], matrix.shape in ((3, 4), (4, 4)) and np.isfinite(matrix).all()
    is_turn = is_whole and np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-3) and np.linalg.det(rotation) > 0
    if not is_turn or not np.allclose(matrix[3:, :3], 0, atol=1e-3):
        raise InputError("the pose must be a 4x4 matrix of a rotation, with the translation in its last column")
    return Placement(in_world=Pose(rotation, matrix[:3, 3]))


def _numbers(given: Any) -> Array:
    """A table. What is none gives one of a shape that nothing has."""
    try:
        return np.array(given, float, ndmin=2)
    except (TypeError, ValueError):
        return np.zeros((1, 1))
