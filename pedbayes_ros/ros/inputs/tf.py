"""The detector's end of tf2. It never waits for a transform."""

from typing import Any

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.pose import Placement, Pose
from pedbayes_ros.intake.admission import JUMP_BACK_S
from pedbayes_ros.intake.placement import FrameSettings, Locator
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.messages.images import stamp_of
from pedbayes_ros.ros.messages.wire import Delivery, parse
from pedbayes_ros.ros.node.base import BaseNode
from pedbayes_ros.ros.node.subscription import Subscription

QUEUED = 100  # messages, as in tf2's own listener


class TfInput:
    def __init__(self, node: BaseNode, settings: FrameSettings) -> None:
        self._locator, self._last_ns = Locator(settings), 0
        try:
            self._tree: _Tree | None = _Tree(node)
        except ImportError:
            self._tree = None

    def placement(self, frame_id: str, stamp_ns: int) -> Placement:
        if self._tree is None:
            return Placement(problem="the package tf2_ros is not installed")
        if stamp_ns < self._last_ns - JUMP_BACK_S * 1e9:
            self._tree.forget_motion()  # else tf2 would ignore the next lap of a bag, as data from the past
        self._last_ns = stamp_ns
        return self._locator.placement(self._tree, frame_id, stamp_ns)


class _Tree:
    """tf2's own listener would go on while the node is inactive, and would die of a damaged message."""

    def __init__(self, node: BaseNode) -> None:
        import tf2_ros

        self._buffer, self._unknown = tf2_ros.Buffer(), tf2_ros.TransformException
        self._static: dict[str, Any] = {}  # by child frame. They are sent only once
        latched = QoSProfile(depth=QUEUED, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        Subscription(node, topics.TF, self._store, QUEUED)
        Subscription(node, topics.TF_STATIC, self._store_static, latched)

    def _store(self, delivery: Delivery) -> None:
        for transform in parse(delivery.raw, topics.TF.load()).transforms:
            if stamp_of(transform) < 0:
                raise InputError("a transform's stamp is negative")
            self._buffer.set_transform(transform, "")

    def _store_static(self, delivery: Delivery) -> None:
        for transform in parse(delivery.raw, topics.TF.load()).transforms:
            self._static[transform.child_frame_id] = transform
            self._buffer.set_transform_static(transform, "")

    def forget_motion(self) -> None:
        """From Lyrical on, `clear` takes the static transforms too."""
        self._buffer.clear()
        for transform in self._static.values():
            self._buffer.set_transform_static(transform, "")

    def pose(self, parent: str, child: str, stamp_ns: int) -> Pose | None:
        found = self._lookup(parent, child, stamp_ns)
        if found is None:
            return None
        shift, turn = found.transform.translation, found.transform.rotation
        return Pose.of_quaternion(np.array([turn.x, turn.y, turn.z, turn.w]), np.array([shift.x, shift.y, shift.z]))

    def newest_ns(self, parent: str, child: str) -> int | None:
        found = self._lookup(parent, child, 0)
        return None if found is None else stamp_of(found)

    def _lookup(self, parent: str, child: str, stamp_ns: int) -> Any:
        try:
            return self._buffer.lookup_transform_core(parent, child, Time(nanoseconds=stamp_ns))
        except self._unknown:
            return None
