"""The `localiser` node."""

from pedbayes_ros import recipes
from pedbayes_ros.localisation.localiser import Localiser
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.node.base import Process, unique_start
from pedbayes_ros.ros.node.handover import Parcel
from pedbayes_ros.ros.node.running import run
from pedbayes_ros.ros.node.stage import StageNode
from pedbayes_ros.ros.settings import ForegroundSettings, ModelSettings


class LocaliserNode(StageNode):
    NAME = "localiser"
    SETTINGS = (ModelSettings, ForegroundSettings)
    INPUTS = (topics.CANDIDATES, topics.FRAME, topics.POSE, topics.FOREGROUND)
    OUTPUTS = (topics.LOCALISED,)

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.stage: Localiser = recipes.localiser(self.model, unique_start())

    def inputs(self) -> tuple[topics.Topic, ...]:
        return self.INPUTS if self.settings.of(ForegroundSettings).use_foreground else self.INPUTS[:-1]

    def update(self, parcel: Parcel) -> dict[str, object]:
        localised = self.stage.update(parcel.frame, parcel.detections, parcel.foreground)
        self.hand_over(topics.LOCALISED, localised, parcel.origin.header)
        return {"localised": len(localised)}


def main() -> None:
    run(LocaliserNode)
