"""Where the last frame's people should be now, for the second look to try."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around, centres, iou, share_in_picture
from pedbayes_ros.core.scene import Scene

MIN_HEIGHT_PX, MIN_SHARE_IN_PICTURE = 32, 0.2
SAME_IOU = 0.3  # between a prediction and the person whom it led to
SPEED_GAIN = 0.5  # of each new step, in a person's speed
LONGEST_STEP_S = 0.3  # nobody is pushed further than they walk in this time


class Carry:
    """They move with the camera, and sideways at their own speed."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.people: Array = np.zeros((0, 4))
        self._speeds_px_s: Array = np.zeros(0)
        self._scene: Scene | None = None

    def expected(self, scene: Scene) -> Array:
        boxes = self._predicted(scene)
        is_in_view = share_in_picture(boxes, scene.view.size) > MIN_SHARE_IN_PICTURE
        return boxes[is_in_view & (boxes[:, 3] > MIN_HEIGHT_PX)]

    def remember(self, people: Array, scene: Scene) -> None:
        predicted, speeds_px_s = self._predicted(scene), np.zeros(len(people))
        overlaps = iou(people, predicted)
        columns, predicted_columns = centres(people)[:, 0], centres(predicted)[:, 0]
        for i in np.flatnonzero((overlaps > SAME_IOU).any(axis=1)):
            before = overlaps[i].argmax()
            innovation_px = columns[i] - predicted_columns[before]
            speeds_px_s[i] = self._speeds_px_s[before] + SPEED_GAIN * innovation_px / self._elapsed_s(scene)
        self.people, self._speeds_px_s, self._scene = people, speeds_px_s, scene

    def _predicted(self, scene: Scene) -> Array:
        middles = scene.follow_camera(centres(self.people), (self._scene or scene).motion)
        middles[:, 0] += self._speeds_px_s * min(self._elapsed_s(scene), LONGEST_STEP_S)
        return around(middles, self.people[:, 2:])

    def _elapsed_s(self, scene: Scene) -> float:
        return max(scene.time_s - (self._scene or scene).time_s, 1e-3)
