"""The `validator` node."""

from typing import Any

from std_msgs.msg import Header

from pedbayes_ros import recipes
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.base import spin
from pedbayes_ros.ros.messages import to_message
from pedbayes_ros.ros.node_settings import ModelSettings
from pedbayes_ros.ros.stage import StageNode
from pedbayes_ros.validation.validator import ValidatorSettings


class ValidatorNode(StageNode):
    NAME = "validator"
    SETTINGS = (ModelSettings, ValidatorSettings)
    INPUTS = (topics.LOCALISED, topics.POSE)
    OUTPUTS = (topics.SCORED, topics.VALIDATED)

    def __init__(self) -> None:
        super().__init__()
        self.stage = recipes.validator(load_model(self.values["model"]))

    def process(self, header: Header, detections: Detections, *images: Any) -> dict[str, object]:
        self.stage.settings = ValidatorSettings.pick(self.values)  # they may have been set meanwhile
        scored = self.stage.update(detections)
        message = to_message(scored, header)
        rows = message.detections
        message.detections = [row for row, accepted in zip(rows, scored.is_accepted, strict=True) if accepted]
        self.out[topics.VALIDATED].publish(message)
        message.detections = rows
        self.out[topics.SCORED].publish(message)
        return {"scored": len(scored), "validated": scored.is_accepted.sum()}


def main() -> None:
    spin(ValidatorNode)
