"""From a `CameraInfo` to the camera that took the image at hand (REP-104)."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from pedbayes_ros.core.camera import EQUIDISTANT, Camera
from pedbayes_ros.core.errors import InputError

# Drivers' and tools' names for the two lenses, in lower case and without marks.
PINHOLE_NAMES = ["", "none", "plumbbob", "rationalpolynomial", "radtan", "radialtangential", "brownconrady", "opencv"]
PINHOLE_NAMES += ["modifiedbrownconrady", "inversebrownconrady"]  # a RealSense's, which its own driver calls plumb_bob
FISHEYE_NAMES = ["equidistant", "equi", "fisheye", "opencvfisheye", "kannalabrandt", "kannalabrandt4", "kb4"]
# The principal point over the image's middle: how far it may be off to a side, and how far in both axes alike.
MOST_OFF_CENTRE, MOST_OFF_DIAGONALLY = 0.3, 0.18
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
        self._check_centre(pinhole[2:], size)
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

    def _check_centre(self, centre: tuple[float, ...], image_size: tuple[int, int]) -> None:
        """Some drivers state the image's own size beside the K of another resolution."""
        if not (self.width and self.height) and (any(self.roi) or max(self.binning) > 1):
            return
        width, height = self.width or image_size[0], self.height or image_size[1]
        x, y = 2 * centre[0] / width - 1, 2 * centre[1] / height - 1
        is_scaled = x * y > 0 and min(abs(x), abs(y)) > MOST_OFF_DIAGONALLY
        if is_scaled or abs(x) > MOST_OFF_CENTRE or abs(y) > 1:
            raise InputError(
                f"camera_info's principal point ({centre[0]:.0f}, {centre[1]:.0f}) is far from the middle of "
                f"{width}x{height}, so its K is of another resolution, or of a crop that its roi does not state: "
                f"{CALIBRATE} at this size"
            )

    def _distortion(self) -> tuple[str, tuple[float, ...]]:
        """The number of coefficients tells OpenCV's pinhole models apart, whichever of them is named."""
        is_fisheye = lens_named(self.distortion_model) == EQUIDISTANT
        counts = [count for count in ((4,) if is_fisheye else (5, 8, 14)) if not any(self.d[count:])]
        if not counts or not np.isfinite(self.d).all():
            most = 4 if is_fisheye else 14
            raise InputError(f"camera_info's D is not up to {most} finite numbers, as its lens needs: {CALIBRATE}")
        model = EQUIDISTANT if is_fisheye else "plumb_bob" if counts[0] == 5 else "rational_polynomial"
        return model, (self.d + (0.0,) * counts[0])[: counts[0]]


def lens_named(name: str) -> str:
    plain = re.sub(r"[\W_]", "", name.lower())
    if plain not in PINHOLE_NAMES + FISHEYE_NAMES:
        known = "plumb_bob, rational_polynomial, equidistant"
        raise InputError(f"the distortion model {name!r} is none of {known}: {CALIBRATE}")
    return EQUIDISTANT if plain in FISHEYE_NAMES else "plumb_bob"


def lens_problem(camera: Camera, size: tuple[int, int]) -> str:
    """Whether the lens model fails where people walk into the picture."""
    sides = np.array([(0, size[1] / 2), (size[0], size[1] / 2), (size[0] / 2, 0), (size[0] / 2, size[1])])
    if camera.covers(sides).all():
        return ""
    return (
        "the lens model folds back, or passes 85 degrees, before the picture's border: people out there have no "
        f"position, and their obstacles are rough. To mend that, {CALIBRATE}, with the board near the border too"
    )


def _pinhole(matrix: tuple[float, ...], columns: int) -> tuple[float, float, float, float] | None:
    fx, fy, cx, cy = matrix[0], matrix[columns + 1], matrix[2], matrix[columns + 2]
    return (fx, fy, cx, cy) if min(fx, fy) > 1 and np.abs(matrix).max() < 1e7 else None
