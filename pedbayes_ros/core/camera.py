"""A calibrated camera: from pixels to rays, and back."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array

# OpenCV 5 folded the first into the second. Without `criteria` it stops too early for a wide lens.
_undistort: Any = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
EQUIDISTANT = "equidistant"
WIDEST_RAD = np.radians(85)  # off the axis. A ray is (x, y, 1), so it cannot reach 90 degrees


@dataclass(frozen=True)
class Camera:
    """Intrinsics that fit the image as it arrives, with binning, ROI and rescaling already applied."""

    fx: float
    fy: float
    cx: float
    cy: float
    distortion_model: str = "plumb_bob"  # or rational_polynomial, or equidistant
    distortion: tuple[float, ...] = ()

    def rays(self, pixels: Array) -> Array:
        """Undistorted rays (x, y, 1) through `pixels` (N, 2). Those that the lens model does not cover are rough."""
        rays = np.ones((len(pixels), 3))
        points = rays[:, :2] = self._normalised(pixels)
        if not len(points) or self._is_pinhole:
            return rays
        angles, radii = _profile(self.distortion_model, self.distortion)
        radius = np.maximum(np.hypot(*points.T), 1e-12)
        angle = np.minimum(np.interp(radius, radii, angles) + np.maximum(radius - radii[-1], 0), WIDEST_RAD)
        rays[:, :2] *= (np.tan(angle) / radius)[:, None]
        if self.distortion_model != EQUIDISTANT and any(self.distortion[2:4] + self.distortion[8:]):
            is_covered = radius < radii[-1]
            rays[is_covered, :2] = _by_opencv(points, self.distortion)[is_covered]
        return rays

    def pixels(self, points: Array) -> Array:
        """Where the rays (x, y, 1) through `points` (N, 2) meet the image."""
        if len(points) and not self._is_pinhole:
            angles, radii = _profile(self.distortion_model, self.distortion)
            slope = np.maximum(np.hypot(*points.T), 1e-12)
            angle = np.arctan(slope)
            radius = np.interp(angle, angles, radii) + np.maximum(angle - angles[-1], 0)
            bent = points * (radius / slope)[:, None]
            if self.distortion_model != EQUIDISTANT:
                rays, none = np.column_stack([points, np.ones(len(points))]), np.zeros(3)
                exact = cv2.projectPoints(rays, none, none, np.eye(3), np.array(self.distortion))[0][:, 0]
                bent = np.where((angle < angles[-1])[:, None], exact, bent)
            points = bent
        return points * (self.fx, self.fy) + (self.cx, self.cy)

    def covers(self, pixels: Array) -> Array:
        """Whether the lens model holds at each. Far out, a fitted polynomial may fold back."""
        if self._is_pinhole:
            return np.ones(len(pixels), bool)
        return np.hypot(*self._normalised(pixels).T) < _profile(self.distortion_model, self.distortion)[1][-1]

    @property
    def _is_pinhole(self) -> bool:
        return self.distortion_model != EQUIDISTANT and not any(self.distortion)

    def _normalised(self, pixels: Array) -> Array:
        return (pixels - (self.cx, self.cy)) / (self.fx, self.fy)


@lru_cache(maxsize=4)
def _profile(model: str, distortion: tuple[float, ...]) -> tuple[Array, Array]:
    """Angles off the axis, and the radii in focal lengths at which the lens shows them, for as long as those rise."""
    angles, d = np.linspace(0, WIDEST_RAD, 2000), distortion + (0.0,) * 8
    if model == EQUIDISTANT:
        radii = angles * np.polyval([d[3], d[2], d[1], d[0], 1], angles**2)
    else:
        slopes = np.tan(angles)
        radii = slopes * np.polyval([d[4], d[1], d[0], 1], slopes**2) / np.polyval([d[7], d[6], d[5], 1], slopes**2)
    rising = np.argmin(np.r_[np.diff(radii) > 0, False]) + 1
    return angles[:rising], radii[:rising]


def _by_opencv(points: Array, distortion: tuple[float, ...]) -> Array:
    """With the terms that are not radial."""
    until, same = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-7), np.eye(3)
    return _undistort(np.array(points)[:, None], same, np.array(distortion), R=same, P=same, criteria=until)[:, 0]
