"""The `background` node."""

from typing import Any

import numpy as np
from std_msgs.msg import Header

from pedbayes_ros.background.mixture import Background, BackgroundSettings
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.base import spin
from pedbayes_ros.ros.health import Problem
from pedbayes_ros.ros.messages import image_message
from pedbayes_ros.ros.stage import StageNode, frame_of

UNSETTLED_S = 3.0


class BackgroundNode(StageNode):
    NAME = "background"
    SETTINGS = (BackgroundSettings,)
    INPUTS = (topics.CANDIDATES, topics.FRAME)
    OUTPUTS = (topics.FOREGROUND,)

    def __init__(self) -> None:
        super().__init__()
        self.stage = Background(BackgroundSettings.pick(self.values))
        self._settled_s = self._now_s = 0.0

    def process(self, header: Header, detections: Detections, *images: Any) -> dict[str, object]:
        mask = self.stage.update(frame_of(images[0], detections).image, detections.scene)
        self._now_s = detections.scene.time_s
        self._settled_s = min(self._settled_s, self._now_s) if mask is None else self._now_s
        self.out[topics.FOREGROUND].publish(image_message(np.zeros((0, 0), np.uint8) if mask is None else mask, header))
        return {"settled": mask is not None}

    def check(self) -> list[Problem]:
        text = (
            "the background does not settle, so it gives no evidence: if the camera moves, use moving_camera.launch.py"
        )
        return super().check() + [Problem("unsettled", text)] * (self._now_s - self._settled_s > UNSETTLED_S)


def main() -> None:
    spin(BackgroundNode)
