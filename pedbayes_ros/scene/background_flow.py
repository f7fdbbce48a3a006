"""Points of the background, followed from one frame to the next."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.pyramid import Pyramid

LEAST_PIXELS = 15_000
CORNERS, WINDOW_PX = 80, 9
MIN_INLIERS = 8
# A floor has faint corners, and only it tells the camera's speed. So these shares of the frame are followed too.
FLOOR_POINTS = np.array([(x, y) for x in np.linspace(0.1, 0.9, 7) for y in (0.7, 0.8, 0.9)])
LEAST_TEXTURE = 3e-4  # OpenCV's measure of a window


@dataclass(frozen=True, eq=False)
class Flow:
    before: Array  # (N, 2) in the frame's pixels
    after: Array
    is_inlier: Array  # of `shift`
    shift: Array  # as a step of `Scene.motion`
    sigma_px: float


class BackgroundFlow:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._previous: Array | None = None

    def update(self, picture: Pyramid, people: Array) -> Flow | None:
        """None if too few points agree. `people` are the previous frame's boxes, which are not background."""
        grey = picture.octave((LEAST_PIXELS / math.prod(picture.size)) ** 0.5)
        shrink = picture.size[0] / grey.shape[1]
        previous, self._previous = self._previous, grey
        if previous is None:
            return None
        before, after = _followed(previous, grey, people / shrink)
        if len(before) < MIN_INLIERS:
            return None
        centre = np.array(grey.shape[::-1], np.float32) / 2
        fit, inliers = cv2.estimateAffinePartial2D(before - centre, after - centre, ransacReprojThreshold=0.5)
        if fit is None or inliers.sum() < MIN_INLIERS or not 0.5 < (zoom := np.hypot(fit[0, 0], fit[1, 0])) < 2:
            return None
        shift = np.array([shrink * fit[0, 2], shrink * fit[1, 2], np.log(zoom), np.arctan2(fit[1, 0], fit[0, 0])])
        return Flow(shrink * (before + 0.5), shrink * (after + 0.5), inliers.ravel() == 1, shift, 0.15 * shrink)


def _followed(before: Array, after: Array, people: Array) -> tuple[Array, Array]:
    background = np.ones_like(before)
    for left, top, width, height in people.tolist():
        cv2.rectangle(background, (int(left - 2), int(top - 2)), (int(left + width + 2), int(top + height)), (0,), -1)
    corners = cv2.goodFeaturesToTrack(before, CORNERS, 0.01, WINDOW_PX, mask=background)
    if corners is None:
        return np.zeros((0, 2)), np.zeros((0, 2))
    floor = (FLOOR_POINTS * before.shape[::-1]).astype(int)
    starts = np.vstack([corners[:, 0], floor[background[floor[:, 1], floor[:, 0]] == 1]]).astype(np.float32)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, starts, starts.copy(), winSize=(WINDOW_PX, WINDOW_PX), maxLevel=2, minEigThreshold=LEAST_TEXTURE
    )
    return starts[found.ravel() == 1], ends[found.ravel() == 1]
