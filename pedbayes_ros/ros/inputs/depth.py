"""The detector's end of a depth camera. Either image of a pair may come first."""

from collections import deque
from typing import Any

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.intake.depth import MOST_APART_S, decode_depth, paired
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.inputs.camera import Arrival
from pedbayes_ros.ros.messages.images import stamp_of
from pedbayes_ros.ros.messages.wire import Delivery, parse
from pedbayes_ros.ros.node.base import BaseNode
from pedbayes_ros.ros.node.subscription import FollowingSubscription

KEPT = 10
MOST_BEHIND_S = 0.35  # of the newest depth image's stamp. A frame waits for no depth that lags more, or has stopped


class DepthInput:
    def __init__(self, node: BaseNode, name: str) -> None:
        self._node, self._recent, self._waiting = node, deque[tuple[int, bytes]](maxlen=KEPT), list[Arrival]()
        kind = topics.COMPRESSED_IMAGE.kind if name.endswith("/compressedDepth") else topics.DEPTH.kind
        self._topic = topics.Topic(name, kind, "")
        self.subscription = FollowingSubscription(node, self._topic, self._store, 2)

    def _store(self, delivery: Delivery) -> None:
        self._recent.append((delivery.stamp_ns, delivery.raw))
        self._node.worker.ask()

    def release(self, arrival: Arrival | None) -> Arrival | None:
        """Takes the camera's newest frame, and gives the newest whose depth has come or never will."""
        self._waiting = [*self._waiting, arrival][-KEPT:] if arrival else self._waiting
        newest_ns = self._recent[-1][0] if self._recent else 0
        for i, one in reversed(list(enumerate(self._waiting))):
            if not MOST_APART_S < (one.delivery.stamp_ns - newest_ns) / 1e9 < MOST_BEHIND_S:
                del self._waiting[: i + 1]
                return one
        return None

    def of(self, colour: Any, size: tuple[int, int]) -> Array:
        return decode_depth(
            parse(paired(self._recent, stamp_of(colour)), self._topic.load()), size, colour.header.frame_id
        )
