"""The background's motion between frames, which is the camera's own."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array

WORKING_PIXELS = 30_000
CORNERS = 80
MIN_INLIERS = 8


class EgoMotion:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._previous: Array | None = None
        self.total = np.zeros(4)  # the sum that `Scene.motion` holds

    def update(self, grey: Array, people: Array) -> None:
        """`people` are the previous frame's boxes, which are not background."""
        shrink = 1
        while grey.size > 2 * WORKING_PIXELS and min(grey.shape) >= 32:
            grey, shrink = cv2.resize(grey, None, fx=0.5, fy=0.5), 2 * shrink
        if self._previous is not None:
            self.total = self.total + _step(self._previous, grey, people / shrink) * (shrink, shrink, 1, 1)
        self._previous = grey


def _step(before: Array, after: Array, people: Array) -> Array:
    background = np.ones_like(before)
    for left, top, width, height in people.tolist():
        cv2.rectangle(background, (int(left - 2), int(top - 2)), (int(left + width + 2), int(top + height)), (0,), -1)
    corners = cv2.goodFeaturesToTrack(before, CORNERS, 0.01, 9, mask=background)
    if corners is None or len(corners) < MIN_INLIERS:
        return np.zeros(4)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, corners, corners.copy(), winSize=(9, 9), maxLevel=2)
    centre, found = np.array(before.shape[::-1], np.float32) / 2, found.ravel() == 1
    if found.sum() < MIN_INLIERS:
        return np.zeros(4)
    fit, inliers = cv2.estimateAffinePartial2D(
        corners[found] - centre, moved[found] - centre, ransacReprojThreshold=0.5, maxIters=100
    )
    if fit is None or inliers.sum() < MIN_INLIERS or not 0.5 < (zoom := np.hypot(fit[0, 0], fit[1, 0])) < 2:
        return np.zeros(4)
    return np.array([fit[0, 2], fit[1, 2], np.log(zoom), np.arctan2(fit[1, 0], fit[0, 0])])
