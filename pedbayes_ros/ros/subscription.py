"""A subscription to somebody else's topic, whose quality of service follows its publishers'."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from pedbayes_ros.ros.topics import Topic


class FollowingSubscription:
    """It starts as best effort, which any publisher matches, and is reliable while all publishers are.

    With `latched` it also asks for the last message of publishers that keep one, and keeps its first form until
    the second has had a message: a calibration that is sent only once must not fall between the two.
    """

    def __init__(
        self, node: Node, topic: Topic, callback: Callable[[Any], None], depth: int, latched: bool = False
    ) -> None:
        self._node, self._topic, self._callback, self._depth, self._latched = node, topic, callback, depth, latched
        self.name = node.resolve_topic_name(topic.name)
        self._form = self._heard = (False, False)
        self._current = self._subscribe(*self._form)
        self._kept = self._current if latched else None

    @property
    def is_reliable(self) -> bool:
        return self._form[0]

    def follow(self) -> None:
        offers = [publisher.qos_profile for publisher in self._node.get_publishers_info_by_topic(self.name)]
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        durable = self._latched and reliable and all(o.durability == DurabilityPolicy.TRANSIENT_LOCAL for o in offers)
        if offers and (reliable, durable) != self._form:
            self._form, previous, self._current = (reliable, durable), self._current, self._subscribe(reliable, durable)
            if previous is not self._kept:
                self._node.destroy_subscription(previous)
        elif self._kept not in (None, self._current) and self._heard == self._form:
            self._node.destroy_subscription(self._kept)
            self._kept = None

    def _on_message(self, form: tuple[bool, bool], raw: bytes) -> None:
        self._heard = max(self._heard, form)
        self._callback(raw)

    def _subscribe(self, reliable: bool, durable: bool) -> Any:
        profile = QoSProfile(
            depth=self._depth,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if durable else DurabilityPolicy.VOLATILE,
        )
        callback = partial(self._on_message, (reliable, durable))
        return self._node.create_subscription(self._topic.load(), self._topic.name, callback, profile, raw=True)
