"""The `localiser` node."""

from typing import Any

from std_msgs.msg import Header

from pedbayes_ros import recipes
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.intake.encodings import decode
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.base import spin, unique_start
from pedbayes_ros.ros.messages import to_message
from pedbayes_ros.ros.node_settings import ForegroundSettings, ModelSettings
from pedbayes_ros.ros.stage import StageNode, frame_of


class LocaliserNode(StageNode):
    NAME = "localiser"
    SETTINGS = (ModelSettings, ForegroundSettings)
    INPUTS = (topics.CANDIDATES, topics.FRAME, topics.FOREGROUND)
    OUTPUTS = (topics.LOCALISED,)

    def __init__(self) -> None:
        super().__init__()
        self.stage = recipes.localiser(load_model(self.values["model"]), unique_start())

    def inputs(self) -> tuple[topics.Topic, ...]:
        return self.INPUTS if self.values["use_foreground"] else self.INPUTS[:2]

    def process(self, header: Header, detections: Detections, *images: Any) -> dict[str, object]:
        frame, *masks = images
        foreground = decode(masks[0])[..., 0] if masks and masks[0].width else None
        localised = self.stage.update(frame_of(frame, detections), detections, foreground)
        self.out[topics.LOCALISED].publish(to_message(localised, header))
        return {"localised": len(localised)}


def main() -> None:
    spin(LocaliserNode)
