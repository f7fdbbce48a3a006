"""A calibrated camera: from pixels to rays."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array

# OpenCV 5 folded the first into the second. Without `criteria` it stops too early for a wide lens.
_undistort: Any = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)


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
        """Undistorted rays (x, y, 1) through `pixels` (N, 2)."""
        points = (pixels - (self.cx, self.cy)) / (self.fx, self.fy)
        if len(points) and any(self.distortion):
            points, distortion, same = points[:, None], np.array(self.distortion), np.eye(3)
            if self.distortion_model == "equidistant":
                points = cv2.fisheye.undistortPoints(points, same, distortion)[:, 0]
            else:
                until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-7)
                points = _undistort(points, same, distortion, R=same, P=same, criteria=until)[:, 0]
        return np.column_stack([points, np.ones(len(points))])

    def pixels(self, points: Array) -> Array:
        """Where the rays (x, y, 1) through `points` (N, 2) meet the image."""
        if len(points) and any(self.distortion):
            distortion, same, none = np.array(self.distortion), np.eye(3), np.zeros(3)
            if self.distortion_model == "equidistant":
                points = cv2.fisheye.distortPoints(np.ascontiguousarray(points[:, None]), same, distortion)[:, 0]
            else:
                rays = np.column_stack([points, np.ones(len(points))])
                points = cv2.projectPoints(rays, none, none, same, distortion)[0][:, 0]
        return points * (self.fx, self.fy) + (self.cx, self.cy)
