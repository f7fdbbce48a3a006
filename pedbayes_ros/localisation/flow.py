"""Lucas-Kanade flow, tracked backwards so that each vector ends on a chosen point of the current frame."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array

UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)


def flow_to(points: Array, before: Array, now: Array, window_px: int, guess: Array | None = None) -> Array:
    """The vector (N, 2) by which each point has come; NaN where it was lost. `guess` is where each may have been."""
    if not len(points):
        return np.zeros((0, 2))
    ends = points.astype(np.float32)
    starts, found, _ = cv2.calcOpticalFlowPyrLK(
        now,
        before,
        ends,
        (points if guess is None else guess).astype(np.float32),
        winSize=(window_px, window_px),
        maxLevel=3 if guess is None else 2,
        criteria=UNTIL,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return np.where(found.reshape(-1, 1) == 1, ends - starts.reshape(-1, 2), np.nan).astype(float)
