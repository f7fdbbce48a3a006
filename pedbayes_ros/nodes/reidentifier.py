"""The `reidentifier` node, which also serves Nav2, RViz and other tools."""

from typing import Any

from std_msgs.msg import Header

from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.core.scene import Status
from pedbayes_ros.output.drawing import Painter
from pedbayes_ros.output.obstacles import everybody
from pedbayes_ros.ros import standard_messages, topics
from pedbayes_ros.ros.base import spin, unique_start
from pedbayes_ros.ros.health import Problem
from pedbayes_ros.ros.markers import marker_array
from pedbayes_ros.ros.messages import image_message, to_message
from pedbayes_ros.ros.node_settings import ModelSettings
from pedbayes_ros.ros.stage import StageNode, frame_of
from pedbayes_ros.tracking.tracker import Tracker, TrackerSettings


class ReidentifierNode(StageNode):
    NAME = "reidentifier"
    SETTINGS = (ModelSettings, TrackerSettings)
    INPUTS = (topics.SCORED, topics.FRAME)
    OUTPUTS = (topics.TRACKED, topics.OBSTACLES, topics.MARKERS, topics.DEBUG_IMAGE, topics.DETECTIONS_2D)

    def __init__(self) -> None:
        super().__init__()
        self.stage = Tracker(load_model(self.values["model"]), TrackerSettings.pick(self.values), unique_start())
        self._painter, self._status = Painter(), Status.OK

    def process(self, header: Header, detections: Detections, *images: Any) -> dict[str, object]:
        frame, self._status = frame_of(images[0], detections), detections.scene.status
        tracked = self.stage.update(frame, detections)
        self.out[topics.TRACKED].publish(to_message(tracked, header))
        if self._status == Status.OK and self.wanted(topics.OBSTACLES):
            obstacles = everybody(detections.accepted(), tracked)
            self.out[topics.OBSTACLES].publish(standard_messages.obstacle_cloud(obstacles, header))
        if self.wanted(topics.DETECTIONS_2D):
            self.out[topics.DETECTIONS_2D].publish(standard_messages.detections_2d(tracked, header))
        if self.wanted(topics.MARKERS):
            self.out[topics.MARKERS].publish(marker_array(tracked, header))
        if self.wanted(topics.DEBUG_IMAGE):
            picture = self._painter.paint(frame.image, tracked, self.stage.outlines(frame, tracked))
            self.out[topics.DEBUG_IMAGE].publish(image_message(picture, header))
        return {"tracked": len(tracked), "remembered": self.stage.remembered}

    def check(self) -> list[Problem]:
        withheld = self._status != Status.OK and self.wanted(topics.OBSTACLES)
        text = f"no obstacles are sent while the status is {self._status.name}: see the detector's diagnostics"
        return super().check() + [Problem("withheld", text)] * withheld


def main() -> None:
    spin(ReidentifierNode)
