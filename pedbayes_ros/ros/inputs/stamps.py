"""The images' stamps against the node's clock. Nav2 ignores a cloud whose stamp is old, however fresh it is."""

import time
from collections import deque

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.problems import Problem
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.node.base import BaseNode
from pedbayes_ros.ros.settings import CameraSettings

BUDGET_S = 0.5  # the shipped source_timeout
OLD_S = 0.3  # with our own latency, that nears it
OTHER_CLOCK_S = 60.0
UNSTAMPED = "the images' stamps are zero, so arrival time is used: let the driver stamp them"
NEGATIVE = "their stamps are negative: mend the driver, or pass stamp_by_arrival:=true"
OTHER_CLOCK = (
    "the images' stamps are on another clock, so Nav2 will not use the obstacles: for a bag or a simulator pass "
    "use_sim_time:=true, and for a camera stamp_by_arrival:=true"
)


class Stamps:
    def __init__(self, node: BaseNode, settings: CameraSettings) -> None:
        self._node, self._settings = node, settings
        self._is_unstamped = False
        self._ages_s: list[float] = []  # on arrival, since the last check
        self._age_s = 0.0

    def stamp_ns(self, own_ns: int, arrived_ns: int) -> int:
        """The one under which that image goes on. `arrived_ns` is by the system's clock."""
        if own_ns < 0 and not self._settings.stamp_by_arrival:
            raise InputError(NEGATIVE)
        clock_ns = self._node.get_clock().now().nanoseconds  # 0 while a simulated one has not begun
        if clock_ns:
            arrived_ns = max(clock_ns - (time.time_ns() - arrived_ns), 1)
        self._is_unstamped = not own_ns and not self._settings.stamp_by_arrival
        stamp_ns = arrived_ns if self._is_unstamped or self._settings.stamp_by_arrival else own_ns
        self._ages_s.append((arrived_ns - stamp_ns) / 1e9 if clock_ns else 0.0)
        return stamp_ns

    def check(self) -> list[Problem]:
        self._age_s, self._ages_s = min(self._ages_s, key=abs, default=self._age_s), []
        if self._is_unstamped:
            return [Problem("unstamped", UNSTAMPED)]
        if abs(self._age_s) > OTHER_CLOCK_S:  # normal for a bag, until somebody wants obstacles from it
            is_wanted = self._node.count_subscribers(self._node.resolve_topic_name(topics.OBSTACLES.name))
            return [Problem("clock", OTHER_CLOCK, is_error=True)] if is_wanted else []
        if abs(self._age_s) > OLD_S:
            text = (
                f"the images' stamps are {abs(self._age_s):.1f} s {'old' if self._age_s > 0 else 'ahead'} when they "
                "arrive, so Nav2 will time out: the images are late, or their stamps are wrong, as those of usb_cam "
                "0.8.1 are. Only if they are wrong, pass stamp_by_arrival:=true"
            )
            return [Problem("old", text, is_error=True)]
        return []


class CloudAge:
    """How old each cloud has grown when the next one comes. Nav2 stops the robot once that is over its budget."""

    def __init__(self) -> None:
        self._last_ns, self._ages_s = 0, deque([0.0], maxlen=20)

    def add(self, now_ns: int, stamp_ns: int) -> None:
        age_s, self._last_ns = (now_ns - self._last_ns) / 1e9, stamp_ns
        if abs(age_s) < OTHER_CLOCK_S:
            self._ages_s.append(age_s)

    @property
    def worst_s(self) -> float:
        return max(self._ages_s)

    def check(self) -> list[Problem]:
        text = (
            f"obstacles grow {self.worst_s:.1f} s old before the next come, and the shipped monitor stops the robot "
            f"after {BUDGET_S} s: raise the camera's rate, lower max_megapixels, or free a core"
        )
        return [Problem("age", text)] if self.worst_s > BUDGET_S else []
