"""The camera's images, paired by stamp with another detector's boxes."""

import dataclasses
import time
from types import SimpleNamespace
from typing import Any

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.intake.admission import JUMP_BACK_S
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.base import BaseNode
from pedbayes_ros.ros.camera import PATIENCE_S, Arrival, CameraInput
from pedbayes_ros.ros.health import Problem
from pedbayes_ros.ros.join import DEPTH
from pedbayes_ros.ros.messages import header_of
from pedbayes_ros.ros.node_settings import CameraSettings
from pedbayes_ros.ros.standard_messages import person_rows
from pedbayes_ros.ros.subscription import FollowingSubscription
from pedbayes_ros.ros.wire import Delivery, parse

IMAGES, BOXES = 0, 1


class ExternalInput(CameraInput):
    DEPTH = 5  # the other detector picks the frames, so each must be kept

    def __init__(self, node: BaseNode, settings: CameraSettings) -> None:
        try:
            import message_filters
            import vision_msgs.msg
        except ImportError as error:
            raise InputError(f"detector:=external needs the ROS package {error.name}: rosdep installs it") from None
        super().__init__(node, settings)
        self._library, self._boxes_kind = message_filters, vision_msgs.msg.Detection2DArray
        self._settings = settings
        self._other_classes: set[str] | None = set()  # None once a person has been seen
        self._boxes = FollowingSubscription(node, topics.EXTERNAL, self._on_boxes, self.DEPTH)
        self._paired_s = time.monotonic()
        self._rebuild()

    def _rebuild(self) -> None:
        """The synchroniser evicts its lowest stamps, so after a jump back it would evict all that is new."""
        self._filters = [self._library.SimpleFilter(), self._library.SimpleFilter()]
        self._library.TimeSynchronizer(self._filters, DEPTH).registerCallback(self._on_pair)
        self._last_ns = [0, 0]

    def _signal(self, which: int, stamp_ns: int, content: Any) -> None:
        if stamp_ns < self._last_ns[which] - JUMP_BACK_S * 1e9:
            self._rebuild()
        self._last_ns[which] = stamp_ns
        self._filters[which].signalMessage(SimpleNamespace(header=header_of(max(stamp_ns, 0), ""), content=content))

    def offer(self, arrival: Arrival) -> None:
        self._signal(IMAGES, arrival.delivery.stamp_ns, arrival)

    def _on_boxes(self, delivery: Delivery) -> None:
        self._signal(BOXES, delivery.stamp_ns, parse(delivery.raw, self._boxes_kind))

    def _on_pair(self, image: Any, boxes: Any) -> None:
        message = boxes.content
        classes = {name.strip(" '\"").lower() for name in self._settings.person_classes.strip("[]").split(",")}
        rows = person_rows(message, classes)
        if len(rows):
            self._other_classes = None
        elif self._other_classes is not None and len(self._other_classes) < 10:
            self._other_classes |= {result.hypothesis.class_id for one in message.detections for result in one.results}
        self._paired_s = time.monotonic()
        super().offer(dataclasses.replace(image.content, outside=rows))

    def check(self) -> list[Problem]:
        self._boxes.follow()
        problems = super().check()
        if not problems and time.monotonic() - self._paired_s > PATIENCE_S:
            remedy = "set external_detections:= to a detector that keeps its images' stamps"
            problems.append(Problem("unpaired", f"nothing on {self._boxes.name} has an image's stamp: {remedy}", True))
        if self._other_classes:
            seen = ", ".join(sorted(self._other_classes))
            problems.append(
                Problem("classes", f"the only classes so far are {seen}: if one means a person, set person_classes")
            )
        return problems
