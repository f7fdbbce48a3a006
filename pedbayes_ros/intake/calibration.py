"""From a `CameraInfo` to the camera that took the image at hand (REP-104)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pedbayes_ros.core.camera import Camera
from pedbayes_ros.core.errors import InputError

COEFFICIENTS = {"plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4}
CALIBRATE = "calibrate the camera with the camera_calibration package"


@dataclass(frozen=True)
class CameraInfo:
    """The fields of `sensor_msgs/CameraInfo` that matter here."""

    width: int
    height: int
    k: tuple[float, ...]
    p: tuple[float, ...] = (0.0,) * 12
    distortion_model: str = "plumb_bob"
    d: tuple[float, ...] = ()
    binning: tuple[int, int] = (0, 0)
    roi: tuple[int, int, int, int] = (0, 0, 0, 0)  # left, top, width, height

    @classmethod
    def from_message(cls, message: Any) -> "CameraInfo":
        """ROS 1 spells the matrices in capitals."""
        k, p, d = (tuple(map(float, getattr(message, n if hasattr(message, n) else n.upper()))) for n in "kpd")
        roi = message.roi.x_offset, message.roi.y_offset, message.roi.width, message.roi.height
        binning = message.binning_x, message.binning_y
        return cls(message.width, message.height, k, p, message.distortion_model, d, binning, roi)

    def camera(self, size: tuple[int, int], rectified: bool) -> Camera:
        """The camera behind an image of that size. Raises if this calibration cannot describe it."""
        raw, projected = _pinhole(self.k, 3), _pinhole(self.p, 4)
        pinhole = (projected or raw) if rectified else (raw or projected)
        if pinhole is None:
            raise InputError(f"camera_info has no valid K or P (zeros, the identity or NaN): {CALIBRATE}")
        left, top, width, height = self.roi
        if not (width and height):
            left, top, width, height = 0, 0, self.width, self.height
        if not (width and height):
            width, height = (n * max(binning, 1) for n, binning in zip(size, self.binning, strict=True))
        sx, sy = size[0] / width, size[1] / height
        binned = max(self.binning[0], 1) / max(self.binning[1], 1)
        if min(abs(sx / sy - 1), abs(sx / sy * binned - 1)) > 0.01:
            raise InputError(
                f"camera_info is for {width}x{height}, another aspect ratio than the image's {size[0]}x{size[1]}: "
                f"{CALIBRATE} at this size"
            )
        fx, fy, cx, cy = pinhole
        # K counts from the first pixel's centre, and boxes from its corner.
        intrinsics = fx * sx, fy * sy, (cx + 0.5 - left) * sx, (cy + 0.5 - top) * sy
        return Camera(*intrinsics) if rectified or raw is None else Camera(*intrinsics, *self._distortion())

    def _distortion(self) -> tuple[str, tuple[float, ...]]:
        model = self.distortion_model or "plumb_bob"
        if model not in COEFFICIENTS:
            raise InputError(f"the distortion model {model!r} is none of {', '.join(COEFFICIENTS)}: {CALIBRATE}")
        count = COEFFICIENTS[model]
        if not np.isfinite(self.d).all() or any(self.d[count:]):
            raise InputError(f"camera_info's D is not up to {count} finite numbers, as {model} needs: {CALIBRATE}")
        return model, (self.d + (0.0,) * count)[:count]


def _pinhole(matrix: tuple[float, ...], columns: int) -> tuple[float, float, float, float] | None:
    fx, fy, cx, cy = matrix[0], matrix[columns + 1], matrix[2], matrix[columns + 2]
    return (fx, fy, cx, cy) if min(fx, fy) > 1 and np.abs(matrix).max() < 1e7 else None
