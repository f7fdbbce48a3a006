"""The `background` node."""

from pedbayes_ros.background.mixture import Background, BackgroundSettings
from pedbayes_ros.core.problems import Problem
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.node.base import Process
from pedbayes_ros.ros.node.handover import Parcel
from pedbayes_ros.ros.node.running import run
from pedbayes_ros.ros.node.stage import StageNode

UNSETTLED_S = 3.0
UNSETTLED = "the background does not settle, so it gives no evidence: if the camera moves, use moving_camera.launch.py"


class BackgroundNode(StageNode):
    NAME = "background"
    SETTINGS = (BackgroundSettings,)
    INPUTS = (topics.CANDIDATES, topics.FRAME, topics.POSE)
    OUTPUTS = (topics.FOREGROUND,)

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.stage: Background = Background(self.settings.of(BackgroundSettings))
        self._settled_s = self._now_s = 0.0

    def update(self, parcel: Parcel) -> dict[str, object]:
        scene = parcel.detections.scene
        mask = self.stage.update(parcel.frame.image, scene)
        self._now_s = scene.time_s
        self._settled_s = min(self._settled_s, self._now_s) if mask is None else self._now_s
        self.hand_over(topics.FOREGROUND, mask, parcel.origin.header)
        return {"settled": mask is not None}

    def check(self) -> list[Problem]:
        problems = super().check()
        if self._now_s - self._settled_s > UNSETTLED_S:
            problems.append(Problem("unsettled", UNSETTLED))
        return problems


def main() -> None:
    run(BackgroundNode)
