"""Whether a driver repeats an old picture. Its bytes may still differ, by a printed clock or a new encoding."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.pose import vector_of

FROZEN_S = 2.0  # of identical frames. A real still scene has sensor noise
THUMBNAIL, CHANGE_CONTRAST, CHANGED_SHARE = (80, 60), 0.1, 0.02
TRAVEL_M, TURN_RAD = 0.3, 0.1  # either changes any live picture
HASTE = 3.0  # identical frames need that much less
STALE = "frozen, while tf says that the camera moves: check the camera's driver, or whether the wheels slip"


class Freezing:
    def __init__(self) -> None:
        self._same_s = self._motion = 0.0  # the motion is a share of what must change the picture
        self._reference: Array = np.zeros(THUMBNAIL[::-1], np.uint8)

    def update(self, frame: Frame, last: Frame | None, allow_identical_frames: bool) -> str:
        """Why the picture is frozen, in words that follow "the picture is"; or ""."""
        thumbnail = cv2.resize(frame.grey_pyramid.octave(1 / 4), THUMBNAIL)
        is_changed = cv2.absdiff(thumbnail, self._reference) > CHANGE_CONTRAST * cv2.meanStdDev(thumbnail)[1].item()
        if last is None or is_changed.mean() > CHANGED_SHARE:
            self._reference, self._same_s, self._motion = thumbnail, 0.0, 0.0
            return ""
        is_identical = not cv2.norm(frame.image, last.image, cv2.NORM_INF)
        self._same_s = is_identical * (self._same_s + frame.scene.time_s - last.scene.time_s)
        self._motion += min(_motion(frame, last) * (HASTE if is_identical else 1), 0.5)  # one jump of tf is too little
        if self._motion > 1:
            return STALE
        return "frozen" if round(self._same_s, 6) >= FROZEN_S and not allow_identical_frames else ""


def _motion(frame: Frame, last: Frame) -> float:
    now, before = frame.placement.in_world, last.placement.in_world
    if now is None or before is None:
        return 0.0
    step = before.inverse() @ now
    return float(max(np.linalg.norm(step.position) / TRAVEL_M, np.linalg.norm(vector_of(step.rotation)) / TURN_RAD))
