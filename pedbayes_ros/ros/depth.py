"""The detector's end of a depth camera. A frame never waits for its depth image."""

import time
from collections import deque

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.intake.depth import MOST_APART_S, decode_depth
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.base import BaseNode
from pedbayes_ros.ros.camera import PATIENCE_S
from pedbayes_ros.ros.health import Problem
from pedbayes_ros.ros.subscription import FollowingSubscription
from pedbayes_ros.ros.wire import Delivery, parse

KEPT = 10


class DepthInput:
    def __init__(self, node: BaseNode, name: str) -> None:
        self._recent = deque[tuple[int, bytes]](maxlen=KEPT)
        self._subscription = FollowingSubscription(node, topics.Topic(name, topics.DEPTH.kind, ""), self._store, 2)
        self._used_s, self._cause = time.monotonic(), ""

    def _store(self, delivery: Delivery) -> None:
        self._recent.append((delivery.stamp_ns, delivery.raw))

    def at(self, stamp_ns: int, colour_size: tuple[int, int]) -> Array | None:
        own_ns, raw = min(self._recent, key=lambda kept: abs(kept[0] - stamp_ns), default=(0, b""))
        if not raw or abs(own_ns - stamp_ns) > MOST_APART_S * 1e9:
            self._cause = f"none has come whose stamp is within {MOST_APART_S} s of an image's"
            return None
        try:
            depth = decode_depth(parse(raw, topics.DEPTH.load()), colour_size)
        except InputError as error:
            self._cause = str(error)
            return None
        self._used_s = time.monotonic()
        return depth

    def check(self) -> list[Problem]:
        self._subscription.follow()
        if not self._cause or time.monotonic() - self._used_s < PATIENCE_S:
            return []
        return [Problem("depth", f"the depth images on {self._subscription.name} are not used: {self._cause}")]
