"""The foreground of a static camera, by Stauffer and Grimson's mixture of Gaussians a pixel."""

from dataclasses import dataclass

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, clip
from pedbayes_ros.core.scene import Scene, Status
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.core.stage import Stage

WORKING_PIXELS = 150_000
SETTLE_S = 1.0
UPHEAVAL_SHARE = 0.4  # more foreground than this means that the light has changed, or the camera has moved
BUMP_PX = 2.0


@dataclass
class BackgroundSettings(Settings):
    background_memory_s: float = setting(
        60.0, "How long the background remembers. Raising it keeps a still person in the foreground longer.", (1, 3600)
    )


class Background(Stage):
    """OpenCV's form of the method, in which Zivkovic lets the number of Gaussians adapt."""

    def __init__(self, settings: BackgroundSettings) -> None:
        self._settings = settings
        self.reset()

    def reset(self) -> None:
        self._mixture = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
        self._started_s: float | None = None
        self._last_s, self._last_motion = 0.0, np.zeros(4)

    def update(self, image: Array, scene: Scene) -> Array | None:
        """A mask of 0 and 255, perhaps smaller than the frame; None until the background has settled."""
        self.enter(scene)
        bumped = np.hypot(*(scene.motion - self._last_motion)[:2]) > BUMP_PX
        if scene.status == Status.BLIND or bumped:
            self.reset()
        if self._started_s is None:
            self._started_s = self._last_s = scene.time_s
        step_s, age_s = scene.time_s - self._last_s, scene.time_s - self._started_s
        self._last_s, self._last_motion = scene.time_s, scene.motion
        if image.shape[0] * image.shape[1] > WORKING_PIXELS:
            image = cv2.resize(image, None, fx=0.5, fy=0.5)
        rate = step_s / min(self._settings.background_memory_s, 4 * age_s) if age_s > 0 else 1.0
        mask = self._mixture.apply(image, learningRate=min(rate, 1.0))
        if age_s < SETTLE_S:
            return None
        if cv2.countNonZero(mask) > UPHEAVAL_SHARE * mask.size:
            self._mixture, self._started_s = cv2.createBackgroundSubtractorMOG2(detectShadows=False), None
            return None
        return mask


def foreground_shares(mask: Array, boxes: Array, frame_width: int) -> Array:
    """The share of foreground in each box (Klinger et al.'s I_B)."""
    sums = cv2.integral(mask // 255)
    inside = clip(np.round(boxes * mask.shape[1] / frame_width), (mask.shape[1], mask.shape[0]))
    left, top, width, height = inside.astype(int).T
    right, bottom = left + width, top + height
    return (sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]) / np.maximum(area(inside), 1)
