"""Whether a driver repeats an old picture."""

import cv2
import numpy as np

from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.pose import vector_of

FROZEN_S = 2.0  # a real still scene has sensor noise
FROZEN_IN_MOTION_S = 0.25  # longer than a frame that is sent twice, or one jump of tf
LEAST_SPEED_M_S, LEAST_TURN_RAD_S = 0.05, 0.03


class Freezing:
    def __init__(self) -> None:
        self._same_s = self._moving_s = 0.0

    def update(self, frame: Frame, last: Frame | None, allow_identical_frames: bool) -> str:
        """Why the picture is frozen, in words that follow "the picture is"; or ""."""
        if last is None or cv2.norm(frame.image, last.image, cv2.NORM_INF):
            self._same_s = self._moving_s = 0.0
            return ""
        elapsed_s = frame.scene.time_s - last.scene.time_s
        self._same_s += elapsed_s
        if self._moving_s < FROZEN_IN_MOTION_S:  # from then on, it stays frozen though the robot stops
            self._moving_s = self._moving_s + min(elapsed_s, FROZEN_IN_MOTION_S / 2) if _moves(frame, last) else 0.0
        if self._moving_s >= FROZEN_IN_MOTION_S:
            return "frozen, while tf says that the camera has moved"
        return "frozen" if round(self._same_s, 6) >= FROZEN_S and not allow_identical_frames else ""


def _moves(frame: Frame, last: Frame) -> bool:
    now, before = frame.placement.in_world, last.placement.in_world
    if now is None or before is None:
        return False
    step, elapsed_s = before.inverse() @ now, frame.scene.time_s - last.scene.time_s
    speed, turn_rate = np.linalg.norm([step.position, vector_of(step.rotation)], axis=1) / elapsed_s
    return bool(speed > LEAST_SPEED_M_S or turn_rate > LEAST_TURN_RAD_S)
