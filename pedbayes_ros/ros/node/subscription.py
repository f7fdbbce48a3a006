"""A node's subscriptions. They exist only while it is active, so an inactive node does not even receive."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.publisher import PublisherEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription as RosSubscription
from rclpy.subscription import SubscriptionEventCallbacks

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.ros.messages.wire import Delivery
from pedbayes_ros.ros.node.health import Health
from pedbayes_ros.ros.node.worker import Worker
from pedbayes_ros.ros.topics import Topic

HAS_MESSAGE_INFO = hasattr(RosSubscription, "CallbackType")  # Humble's rclpy has none
# rclpy's default handlers only log a mismatch, as the other side does too, and cost time at each wake of the executor.
NO_PUBLISHER_EVENTS = PublisherEventCallbacks(use_default_callbacks=False)
NO_EVENTS = SubscriptionEventCallbacks(use_default_callbacks=False)


class Subscriber(Node):
    """What a subscription needs of its node."""

    health: Health
    worker: Worker
    sources: list["Subscription"]


class Subscription:
    """The callback only stores. If it raises `InputError`, the message is dropped and counted."""

    def __init__(
        self, node: Subscriber, topic: Topic, callback: Callable[[Delivery], None], profile: QoSProfile | int
    ) -> None:
        self._node, self._topic, self._callback, self._profile = node, topic, callback, profile
        self._open: list[Any] = []
        self.name = node.resolve_topic_name(topic.name)
        node.sources.append(self)

    def open(self) -> None:
        self._subscribe(self._profile)

    def close(self) -> None:
        while self._open:
            self._node.destroy_subscription(self._open.pop())

    def _subscribe(self, profile: QoSProfile | int) -> None:
        def deliver(raw: bytes, info: dict[str, Any]) -> None:
            if raw:  # rclpy may deliver no bytes, again and again, while a large message is still incomplete
                self._receive(profile, Delivery(raw, info.get("received_timestamp") or time.time_ns()))

        callback: Any = deliver if HAS_MESSAGE_INFO else lambda raw: deliver(raw, {})
        kind = self._topic.load()
        options: dict[str, Any] = {"raw": True, "event_callbacks": NO_EVENTS}
        self._open.append(self._node.create_subscription(kind, self._topic.name, callback, profile, **options))

    def _receive(self, _profile: QoSProfile | int, delivery: Delivery) -> None:
        self._node.worker.count_arrival()
        try:
            self._callback(delivery)
        except InputError as error:
            self._node.health.rejected(f"messages on {self.name} are dropped: {error}")


class FollowingSubscription(Subscription):
    """To somebody else's topic. It starts as best effort, which any publisher matches, and is reliable while all are.

    It keeps one form until the next has had a message, so that none falls between the two. With `latched` it also
    asks for the last message of publishers that keep one.
    """

    def __init__(
        self, node: Subscriber, topic: Topic, callback: Callable[[Delivery], None], depth: int, latched: bool = False
    ) -> None:
        self._depth, self._latched = depth, latched
        self._wanted = self._best_effort = self._form(reliable=False, durable=False)
        self._has_heard, self._by_earlier_form = False, deque[bytes](maxlen=2 * depth)
        self.publishers: list[Any] = []
        super().__init__(node, topic, callback, self._wanted)

    @property
    def is_reliable(self) -> bool:
        return bool(self._wanted.reliability == ReliabilityPolicy.RELIABLE)

    def open(self) -> None:
        self._wanted = self._best_effort
        super().open()
        self.follow()

    def follow(self) -> None:
        self.publishers = self._node.get_publishers_info_by_topic(self.name)
        offers = [publisher.qos_profile for publisher in self.publishers]
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        all_keep_one = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
        form = self._form(reliable, durable=self._latched and reliable and all_keep_one)
        if offers and form != self._wanted:
            self._wanted, self._has_heard = form, False
            self._subscribe(form)
        while self._has_heard and len(self._open) > 1:
            self._node.destroy_subscription(self._open.pop(0))

    def _receive(self, profile: QoSProfile | int, delivery: Delivery) -> None:
        if profile is self._wanted:
            self._has_heard = True
            if delivery.raw in self._by_earlier_form:
                self._by_earlier_form.remove(delivery.raw)  # a later message may have the same bytes
                return
            self._by_earlier_form.clear()
        elif self._has_heard:
            return
        else:
            self._by_earlier_form.append(delivery.raw)
        super()._receive(profile, delivery)

    def _form(self, reliable: bool, durable: bool) -> QoSProfile:
        return QoSProfile(
            depth=self._depth,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if durable else DurabilityPolicy.VOLATILE,
        )
