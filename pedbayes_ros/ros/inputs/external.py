"""The camera's images, paired by stamp with another detector's boxes."""

import dataclasses
import importlib
import time
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.problems import Problem
from pedbayes_ros.intake.admission import JUMP_BACK_S
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.inputs.camera import PATIENCE_S, Arrival, CameraInput
from pedbayes_ros.ros.messages.images import header_of
from pedbayes_ros.ros.messages.wire import Delivery, parse
from pedbayes_ros.ros.node.base import BaseNode
from pedbayes_ros.ros.node.join import DEPTH
from pedbayes_ros.ros.node.subscription import FollowingSubscription
from pedbayes_ros.ros.settings import CameraSettings

IMAGES, BOXES = 0, 1
MOST_APART_S = 0.005  # some detectors round their stamps, or take them from another of the camera's streams


class ExternalInput(CameraInput):
    DEPTH = 5  # the other detector picks the frames, so each must be kept

    def __init__(self, node: BaseNode, settings: CameraSettings) -> None:
        topic = topics.EXTERNAL if settings.external_type == "vision_msgs" else topics.EXTERNAL_OF_YOLO_ROS
        try:
            import message_filters

            importlib.import_module(settings.external_type)
        except ImportError as error:
            raise InputError(f"detector:=external needs the ROS package {error.name}: install it") from None
        super().__init__(node, settings)
        self._library, self._boxes_kind = message_filters, topic.load()
        self._settings = settings
        self._other_classes: set[str] | None = set()  # None once a person has been seen
        self._boxes = FollowingSubscription(node, topic, self._on_boxes, self.DEPTH)
        self._paired_s = time.monotonic()
        self._rebuild()

    def _rebuild(self) -> None:
        """The synchroniser evicts its lowest stamps, so after a jump back it would evict all that is new."""
        self._filters = [self._library.SimpleFilter(), self._library.SimpleFilter()]
        self._library.ApproximateTimeSynchronizer(self._filters, DEPTH, MOST_APART_S).registerCallback(self._on_pair)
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
        found = list(_boxes_in(boxes.content))
        classes = {name.strip(" '\"").lower() for name in self._settings.person_classes.strip("[]").split(",")}
        rows = np.array([row for name, row in found if name in classes], float).reshape(-1, 5)
        if len(rows):
            self._other_classes = None
        elif self._other_classes is not None and len(self._other_classes) < 10:
            self._other_classes |= {name for name, _ in found}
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


def _boxes_in(message: Any) -> Iterator[tuple[str, tuple[float, ...]]]:
    """The name of each box's class, and its left, top, width, height and score."""
    for one in message.detections:
        if hasattr(one, "results"):
            width, height = one.bbox.size_x, one.bbox.size_y
            guesses = [(result.hypothesis.class_id, result.hypothesis.score) for result in one.results]
        else:
            width, height = one.bbox.size.x, one.bbox.size.y
            guesses = [(one.class_name or str(one.class_id), one.score)]
        centre = one.bbox.center.position
        for name, score in guesses:
            yield name.lower(), (centre.x - width / 2, centre.y - height / 2, width, height, score)
