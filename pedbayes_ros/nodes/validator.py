"""The `validator` node."""

from typing import Any

from std_msgs.msg import Header

from pedbayes_ros import topics
from pedbayes_ros.detections import Detections
from pedbayes_ros.model import Model
from pedbayes_ros.nodes.base import spin
from pedbayes_ros.nodes.messages import to_message
from pedbayes_ros.nodes.node_settings import ModelSettings
from pedbayes_ros.nodes.stage import StageNode
from pedbayes_ros.validation.validator import Validator


class ValidatorNode(StageNode):
    NAME = "validator"
    SETTINGS = (ModelSettings,)
    INPUTS = (topics.LOCALISED,)
    OUTPUTS = (topics.SCORED, topics.VALIDATED)

    def __init__(self) -> None:
        super().__init__()
        self.stage = Validator(Model.load(self.values["model"]))

    def process(self, header: Header, detections: Detections, *images: Any) -> dict[str, object]:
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
