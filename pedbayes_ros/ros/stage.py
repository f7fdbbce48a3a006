"""A node after the detector: it joins our own topics."""

import time
from functools import partial
from typing import Any

from rclpy.serialization import deserialize_message
from std_msgs.msg import Header

from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.intake.encodings import decode
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.base import DEPTH, BaseNode
from pedbayes_ros.ros.health import Problem
from pedbayes_ros.ros.join import Join, stamp_of_serialised
from pedbayes_ros.ros.messages import from_message
from pedbayes_ros.ros.world_messages import pose_from_message

PATIENCE_S, STALE_S = 8.0, 2.0  # before the first input, and after it


class StageNode(BaseNode):
    """The first of its inputs is a `DetectionArray`, the last may be the pose, and any others are images."""

    def __init__(self) -> None:
        super().__init__()
        self._inputs = {topic: topic.load() for topic in self.inputs()}
        self._join: Join[tuple[float, bytes]] = Join(len(self._inputs))
        self._heard_s: dict[str, float] = {}
        self._failure = ""
        for index, (topic, kind) in enumerate(self._inputs.items()):
            self.create_subscription(kind, topic.name, partial(self._store, index, topic.name), DEPTH, raw=True)

    def inputs(self) -> tuple[topics.Topic, ...]:
        return self.INPUTS

    def process(self, header: Header, detections: Detections, *images: Any) -> dict[str, object]:
        """Publishes, and gives the counts for diagnostics."""
        raise NotImplementedError

    def _store(self, index: int, name: str, raw: bytes) -> None:
        self.callbacks += 1
        self._heard_s[name] = time.monotonic()
        self._join.add(index, stamp_of_serialised(raw), (self._heard_s[name], raw))
        if index == 0:
            self.health.received()

    def work(self) -> None:
        if not (joined := self._join.take()):
            return
        first, *images = (
            deserialize_message(raw, kind) for (_, raw), kind in zip(joined, self._inputs.values(), strict=True)
        )
        detections = from_message(first, pose_from_message(images.pop()) if topics.POSE in self._inputs else None)
        try:
            self.health.published(joined[0][0], detections.scene, **self.process(first.header, detections, *images))
            self._failure = ""
        except InputError as error:
            self._failure = str(error)

    def check(self) -> list[Problem]:
        now, problems = time.monotonic(), []
        for topic in self._inputs:
            heard_s = self._heard_s.get(topic.name)
            if (silence_s := now - (heard_s or self.health.started_s)) > (STALE_S if heard_s else PATIENCE_S):
                name = self.resolve_topic_name(topic.name)
                remedy = (
                    "see the detector's diagnostics"
                    if self.count_publishers(name)
                    else "start the node that publishes it"
                )
                return [
                    Problem("silence", f"nothing on {name} for {silence_s:.0f} s: {remedy}", is_error=bool(heard_s))
                ]
        if self._failure:
            problems.append(Problem("failure", self._failure, is_error=True))
        elif self.health.kept_share < 0.5:
            text = f"only {self.health.kept_share:.0%} of the input is processed: lower max_megapixels, or free a core"
            problems.append(Problem("slow", text))
        return problems


def frame_of(message: Any, detections: Detections) -> Frame:
    if (message.width, message.height) != detections.scene.view.size:
        raise InputError("a frame does not fit its detections: give each camera's nodes a namespace of their own")
    return Frame(decode(message), detections.scene)
