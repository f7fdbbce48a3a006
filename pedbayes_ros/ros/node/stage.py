"""A node after the detector: it joins our own topics."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from pedbayes_ros.core.errors import InputError, Refusal
from pedbayes_ros.core.problems import Problem
from pedbayes_ros.core.stage import Stage
from pedbayes_ros.ros.messages.wire import Delivery
from pedbayes_ros.ros.node import handover
from pedbayes_ros.ros.node.base import DEPTH, BaseNode, Process
from pedbayes_ros.ros.node.join import Join
from pedbayes_ros.ros.node.subscription import Subscription
from pedbayes_ros.ros.settings import ModelSettings
from pedbayes_ros.ros.topics import Topic

PATIENCE_S, STALE_S = 8.0, 2.0  # before the first input, and after it


class StageNode(BaseNode):
    """The first of its inputs is a `DetectionArray`."""

    stage: Stage

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._inputs = self.inputs()
        self._join: Join[Any] = Join(len(self._inputs))
        self._heard_s: dict[Topic, float] = {}
        for topic in self._inputs:
            store = partial(self._store, topic)
            if process.has_all_nodes:
                process.receivers.setdefault(topic, []).append(store)
            else:
                Subscription(self, topic, partial(_unwrapping, store), DEPTH)

    def inputs(self) -> tuple[Topic, ...]:
        return self.INPUTS

    def update(self, parcel: handover.Parcel) -> dict[str, object]:
        """Publishes, and gives the counts for diagnostics."""
        raise NotImplementedError

    def restart(self) -> None:
        self._join, self._heard_s = Join(len(self._inputs)), {}
        self.stage.reset()

    def _store(self, topic: Topic, stamp_ns: int, content: Any) -> None:
        if not self.is_active:
            return
        self._heard_s[topic] = time.monotonic()
        if topic == self._inputs[0]:
            self.health.received()
        if self._join.add(self._inputs.index(topic), stamp_ns, content):
            self.worker.ask()

    def work(self) -> None:
        if not (joined := self._join.take()):
            return
        unpack = handover.parcel_of_objects if self.process.has_all_nodes else handover.parcel_of_messages
        try:
            parcel = unpack(dict(zip(self._inputs, joined, strict=True)))
            self._refuse_another_model(parcel.origin)
            self.health.published(parcel.origin.arrived_ns, parcel.detections.scene, **self.update(parcel))
        except InputError as error:
            self.health.rejected(f"frames are dropped: {error}")

    def _refuse_another_model(self, origin: handover.Origin) -> None:
        if ModelSettings in self.SETTINGS and origin.model_checksum != self.model.checksum:
            own = self.settings.of(ModelSettings).model or "the default one"
            raise Refusal(f"the {self.NAME}'s model, {own}, is not the detector's: give every node the same model")

    def check(self) -> list[Problem]:
        for topic in self._inputs:
            heard_s = self._heard_s.get(topic)
            silence_s = time.monotonic() - (heard_s or self.health.started_s)
            if silence_s > (STALE_S if heard_s else PATIENCE_S):
                name = self.resolve_topic_name(topic.name)
                has_publisher = self.count_publishers(name)
                remedy = "see the earlier nodes' diagnostics" if has_publisher else "start the node that publishes it"
                text = f"nothing on {name} for {silence_s:.0f} s: {remedy}"
                return [Problem("silence", text, is_error=bool(heard_s))]
        if self.health.kept_share < 0.5:
            text = f"only {self.health.kept_share:.0%} of the input is processed: lower max_megapixels, or free a core"
            return [Problem("slow", text)]
        return []


def _unwrapping(store: Callable[[int, Any], None], delivery: Delivery) -> None:
    store(delivery.stamp_ns, delivery.raw)
