"""The detector's end of the camera: keeps the newest image and the last calibration, and says why none come."""

import statistics
import time
from collections import deque
from dataclasses import dataclass
from typing import Any

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.problems import Problem
from pedbayes_ros.intake.admission import JUMP_FORWARD_S
from pedbayes_ros.intake.calibration import CameraInfo
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.inputs.steadiness import Steadiness
from pedbayes_ros.ros.messages.wire import Delivery, parse
from pedbayes_ros.ros.node.base import BaseNode
from pedbayes_ros.ros.node.subscription import FollowingSubscription
from pedbayes_ros.ros.settings import CameraSettings

PATIENCE_S, STALE_S = 3.0, 1.5  # before the first image, and after it
IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}
LARGE_IMAGES = (
    "its publisher is best effort, which loses large images: make it reliable, or use config/fastdds_large_images.xml"
)
ONLY_CALIBRATIONS = "the calibration still comes, so start the camera's driver with config/fastdds_large_images.xml"


@dataclass(frozen=True, eq=False)
class Arrival:
    delivery: Delivery
    outside: Array | None = None  # an external detector's rows


class CameraInput:
    DEPTH = 2  # the newest wins, and the one before it tells the camera's period even when most are lost

    def __init__(self, node: BaseNode, settings: CameraSettings) -> None:
        self._node = node
        topic = topics.IMAGE if settings.image_transport == "raw" else topics.COMPRESSED_IMAGE
        self._kind, self._info_kind = topic.load(), topics.CAMERA_INFO.load()
        self._images = FollowingSubscription(node, topic, self._on_image, self.DEPTH)
        self._infos = FollowingSubscription(node, topics.CAMERA_INFO, self._on_info, 1, latched=True)
        self.info_topic = self._infos.name
        self.steadiness = Steadiness(self._images)
        self._unread_info: Delivery | None = None
        self._last_info_s = -STALE_S
        self._info: CameraInfo | None = None
        self._since_check = {"images": 0, "infos": 0}
        self._losing = False
        self._last_stamp_ns = 0
        self._periods_ns: deque[int] = deque(maxlen=12)
        self.newest: Arrival | None = None

    def _on_image(self, delivery: Delivery) -> None:
        self._node.health.received(self._missed_before(delivery.stamp_ns))
        self._since_check["images"] += 1
        self.offer(Arrival(delivery))

    def _missed_before(self, stamp_ns: int) -> int:
        """How many frames the gap in stamps stands for. The middleware drops them without a word.

        An image that comes while another still waits has lain next to it in the queue, so their gap is one period.
        """
        gap_ns, self._last_stamp_ns = stamp_ns - self._last_stamp_ns, stamp_ns
        if not 0 < gap_ns < JUMP_FORWARD_S * 1e9:
            return 0
        if self.newest:
            self._periods_ns.append(gap_ns)
            return 0
        return max(round(gap_ns / statistics.median_low(self._periods_ns)) - 1, 0) if self._periods_ns else 0

    def offer(self, arrival: Arrival) -> None:
        self.newest = arrival
        self._node.worker.ask()

    def _on_info(self, delivery: Delivery) -> None:
        self._since_check["infos"] += 1
        self._unread_info, self._last_info_s = delivery, time.monotonic()

    def message(self, arrival: Arrival) -> Any:
        return parse(arrival.delivery.raw, self._kind)

    def info(self) -> CameraInfo | None:
        """The last whole one."""
        unread, self._unread_info = self._unread_info, None
        try:
            if unread:
                self._info = CameraInfo.from_message(parse(unread.raw, self._info_kind))
        except InputError as error:
            self._node.health.rejected(f"messages on {self.info_topic} are dropped: {error}")
        return self._info

    def check(self) -> list[Problem]:
        self._images.follow()
        self._infos.follow()
        name, last_s = self._images.name, self._node.health.last_input_s
        silence_s = time.monotonic() - (last_s or self._node.health.started_s)
        if last_s and silence_s > STALE_S:
            is_alive = time.monotonic() - self._last_info_s < STALE_S / 2
            remedy = ONLY_CALIBRATIONS if is_alive else "check the camera and its driver"
            return [Problem("dead", f"no image on {name} for {silence_s:.0f} s: {remedy}", True)]
        if not last_s and silence_s > PATIENCE_S:
            return [Problem("absent", f"no image has come on {name}: {self._why_none()}")]
        if self._since_check["infos"] >= 40:  # a driver sends one with each image, which may come in twice
            self._losing = (
                not self._images.is_reliable and self._since_check["images"] < self._since_check["infos"] / 2.5
            )
            self._since_check = {"images": 0, "infos": 0}
        return [Problem("losing", f"images on {name} are being lost: {LARGE_IMAGES}")] if self._losing else []

    def _why_none(self) -> str:
        found = [
            name
            for name, kinds in self._node.get_topic_names_and_types()
            if IMAGE_TYPES & set(kinds) and "/pedestrians/" not in name and self._node.count_publishers(name)
        ]
        if self._images.name in found:
            cause = "it has a publisher, which is silent or of another type"
            return cause if self._images.is_reliable else f"{cause}; {LARGE_IMAGES}"
        if f"{self._images.name}/compressed" in found:
            return f"only {self._images.name}/compressed is published, so pass image_transport:=compressed"
        if found:
            return f"set image:= to one of those that are published: {', '.join(found)}"
        return "no image topic is published, so start the camera or the bag, and check ROS_DOMAIN_ID"
