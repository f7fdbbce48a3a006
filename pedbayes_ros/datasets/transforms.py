"""A bag's tf tree, read without ROS."""

import bisect
from typing import Any

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.pose import Pose

KEPT_NS = 10 * 10**9  # as tf2 does
JUMP_BACK_NS = 10**9  # a link whose stamps run back by more starts afresh
LONGEST_GAP_NS = 10**9  # between two transforms that are interpolated. In a longer one, tf was lost


class _Link:
    """A frame's poses in its parent."""

    def __init__(self, parent: str, is_static: bool) -> None:
        self.parent, self.is_static = parent, is_static
        self.stamps_ns: list[int] = []
        self._transforms: list[Array] = []

    def add(self, stamp_ns: int, transform: Array) -> None:
        if self.is_static or (self.stamps_ns and stamp_ns < self.stamps_ns[-1] - JUMP_BACK_NS):
            self.stamps_ns, self._transforms = [], []
        place = bisect.bisect(self.stamps_ns, stamp_ns)
        self.stamps_ns.insert(place, stamp_ns)
        self._transforms.insert(place, transform)
        old = bisect.bisect(self.stamps_ns, self.stamps_ns[-1] - KEPT_NS)
        del self.stamps_ns[:old], self._transforms[:old]

    def at(self, stamp_ns: int) -> Pose | None:
        if self.is_static:
            return self._pose(0)
        after = bisect.bisect_left(self.stamps_ns, stamp_ns)
        if after < len(self.stamps_ns) and self.stamps_ns[after] == stamp_ns:
            return self._pose(after)
        if not 0 < after < len(self.stamps_ns):
            return None
        first_ns, last_ns = self.stamps_ns[after - 1 : after + 1]
        if last_ns - first_ns > LONGEST_GAP_NS:
            return None
        return self._pose(after - 1).towards(self._pose(after), (stamp_ns - first_ns) / (last_ns - first_ns))

    def _pose(self, index: int) -> Pose:
        return Pose.of_quaternion(self._transforms[index][3:], self._transforms[index][:3])


class TransformTree:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}  # by child

    def add(self, message: Any, is_static: bool) -> None:
        """From a `TFMessage`. Like tf2, it ignores a transform that is no number or no rotation."""
        for stamped in message.transforms:
            shift, turn, stamp = stamped.transform.translation, stamped.transform.rotation, stamped.header.stamp
            transform = np.array([shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w], float)
            if not np.isfinite(transform).all() or abs(transform[3:] @ transform[3:] - 1) > 0.01:
                continue
            parent, child = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
            link = self._links.get(child)
            if link is None or (link.parent, link.is_static) != (parent, is_static):
                link = self._links[child] = _Link(parent, is_static)
            link.add(stamp.sec * 10**9 + stamp.nanosec, transform)

    def pose(self, parent: str, child: str, stamp_ns: int) -> Pose | None:
        branches = self._branches(parent, child)
        if branches is None:
            return None
        in_ancestor = [Pose(), Pose()]
        for side, links in enumerate(branches):
            for link in links:
                if (step := link.at(stamp_ns)) is None:
                    return None
                in_ancestor[side] = step @ in_ancestor[side]
        return in_ancestor[0].inverse() @ in_ancestor[1]

    def newest_ns(self, parent: str, child: str) -> int | None:
        branches = self._branches(parent, child)
        if branches is None:
            return None
        return min((link.stamps_ns[-1] for links in branches for link in links if not link.is_static), default=0)

    def _branches(self, first: str, second: str) -> list[list[_Link]] | None:
        """The links from each frame up to their nearest common ancestor."""
        lines = self._ancestry(first), self._ancestry(second)
        common = next((frame for frame in lines[0] if frame in lines[1]), None)
        if common is None:
            return None
        return [[self._links[frame] for frame in line[: line.index(common)]] for line in lines]

    def _ancestry(self, frame: str) -> list[str]:
        line = [frame]
        while line[-1] in self._links and self._links[line[-1]].parent not in line:
            line.append(self._links[line[-1]].parent)
        return line
