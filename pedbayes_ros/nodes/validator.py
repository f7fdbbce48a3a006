"""The `validator` node."""

from pedbayes_ros import recipes
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.node.base import Process
from pedbayes_ros.ros.node.handover import Parcel
from pedbayes_ros.ros.node.running import run
from pedbayes_ros.ros.node.stage import StageNode
from pedbayes_ros.ros.settings import ModelSettings
from pedbayes_ros.validation.validator import Validator, ValidatorSettings


class ValidatorNode(StageNode):
    NAME = "validator"
    SETTINGS = (ModelSettings, ValidatorSettings)
    INPUTS = (topics.LOCALISED, topics.POSE)
    OUTPUTS = (topics.SCORED, topics.VALIDATED)

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.stage: Validator = recipes.validator(self.model, self.settings.of(ValidatorSettings))

    def update(self, parcel: Parcel) -> dict[str, object]:
        scored = self.stage.update(parcel.detections)
        validated = scored.accepted()
        self.hand_over(topics.VALIDATED, validated, parcel.origin.header)
        self.hand_over(topics.SCORED, scored, parcel.origin.header)
        return {"scored": len(scored), "validated": len(validated)}


def main() -> None:
    run(ValidatorNode)
