"""The detector's end of a depth camera. A frame never waits for its depth image."""

import time
from collections import deque

from rclpy.serialization import deserialize_message

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.intake.depth import MOST_APART_S, decode_depth
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.base import BaseNode
from pedbayes_ros.ros.camera import PATIENCE_S
from pedbayes_ros.ros.health import Problem
from pedbayes_ros.ros.join import stamp_of_serialised
from pedbayes_ros.ros.subscription import FollowingSubscription

KEPT = 10


class DepthInput:
    def __init__(self, node: BaseNode, name: str) -> None:
        self._node, self._recent = node, deque[bytes](maxlen=KEPT)
        self._subscription = FollowingSubscription(node, topics.Topic(name, topics.DEPTH.kind, ""), self._store, 2)
        self._used_s, self._cause = time.monotonic(), ""

    def _store(self, raw: bytes) -> None:
        self._node.callbacks += 1
        self._recent.append(raw)

    def at(self, stamp_ns: int, colour_size: tuple[int, int]) -> Array | None:
        raw = min(self._recent, key=lambda raw: abs(stamp_of_serialised(raw) - stamp_ns), default=None)
        if raw is None or abs(stamp_of_serialised(raw) - stamp_ns) > MOST_APART_S * 1e9:
            self._cause = f"none has come whose stamp is within {MOST_APART_S} s of an image's"
            return None
        try:
            depth = decode_depth(deserialize_message(raw, topics.DEPTH.load()), colour_size)
        except (InputError, RuntimeError) as error:  # rclpy raises the latter for a message that is cut off
            self._cause = str(error)
            return None
        self._used_s = time.monotonic()
        return depth

    def check(self) -> list[Problem]:
        self._subscription.follow()
        if not self._cause or time.monotonic() - self._used_s < PATIENCE_S:
            return []
        return [Problem("depth", f"the depth images on {self._subscription.name} are not used: {self._cause}")]
