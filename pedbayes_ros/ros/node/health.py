"""A node's report on /diagnostics (REP-107). Each problem is also logged, once, when it begins."""

import time
from collections import Counter

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from pedbayes_ros.core.problems import Problem
from pedbayes_ros.core.scene import GroundSource, Scene

PERIOD_S = 0.5
WINDOW_S = 2.0  # of the rates
DISCOVERY_S = 5.0  # until then an input may still be missing, which is no slowness
STARVED_S = 1.5  # with no output for this long, rejected input is an error
REMEMBER_REJECTED_S, MOST_CAUSES = 3.0, 4
QUIET_S = 30.0  # a problem that comes back within this time is not logged again


class Health:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._logged: dict[str, float] = {}
        self._totals = Counter(received=0, processed=0)
        self._at_window_start: Counter[str] = Counter()
        self._latencies_s: list[float] = []
        self._rates = {"input_hz": "0.0", "output_hz": "0.0"}
        self._values: dict[str, object] = {}
        self._notes: list[str] = []
        self._rejected_s: dict[str, float] = {}  # when each cause last struck
        self.restart()

    def restart(self) -> None:
        self.started_s = self._window_start_s = time.monotonic()
        self.last_input_s: float | None = None
        self._last_output_s = -STARVED_S
        self._kept_shares = [1.0, 1.0]  # of the last two windows' input

    def note(self, text: str, is_warning: bool = False) -> None:
        """What the user should know, and is no problem."""
        if text in self._notes:
            return
        self._notes.append(text)
        if is_warning:
            self._node.get_logger().warning(text)
        else:
            self._node.get_logger().info(text)

    def rejected(self, cause: str) -> None:
        self.count("rejected")
        self._rejected_s[cause] = time.monotonic()
        if len(self._rejected_s) > MOST_CAUSES:
            del self._rejected_s[min(self._rejected_s, key=self._rejected_s.__getitem__)]

    def received(self, missed_before: int = 0) -> None:
        self._totals["received"] += 1 + missed_before
        self.last_input_s = time.monotonic()

    def count(self, what: str) -> None:
        self._totals[what] += 1

    def published(self, arrived_ns: int, scene: Scene, **counts: object) -> None:
        """`arrived_ns` is when the image reached the detector, so each node's latency includes those before it."""
        self._totals["processed"] += 1
        self._last_output_s = time.monotonic()
        self._latencies_s.append((time.time_ns() - arrived_ns) / 1e9)
        ground = scene.ground.source.name.lower()
        if scene.camera and scene.ground.source != GroundSource.UNKNOWN:
            ground += f", camera {scene.ground.camera_height_m:.2f} m above it"
        stamp_age_ms = round((self._node.get_clock().now().nanoseconds - scene.stamp_ns) / 1e6)
        self._values = counts | {"calibrated": bool(scene.camera), "ground": ground, "stamp_age_ms": stamp_age_ms}

    @property
    def kept_share(self) -> float:
        return max(self._kept_shares)

    @property
    def is_starved(self) -> bool:
        return time.monotonic() - self._last_output_s > STARVED_S

    def report(self, problems: list[Problem]) -> None:
        now = time.monotonic()
        causes = [cause for cause, when_s in self._rejected_s.items() if now - when_s < REMEMBER_REJECTED_S]
        problems = problems + [Problem(cause, cause, self.is_starved) for cause in causes]
        if now - self._window_start_s >= WINDOW_S:
            self._close_window(now)
        for problem in problems:
            if now - self._logged.get(problem.kind, -QUIET_S - 1) > QUIET_S:
                self._node.get_logger().warning(problem.text)
            self._logged[problem.kind] = now
        level = DiagnosticStatus.WARN if problems else DiagnosticStatus.OK
        totals = dict(self._totals)
        values = self._rates | totals | {"dropped": max(totals["received"] - totals["processed"], 0)} | self._values
        if self._notes:
            values["notes"] = " | ".join(self._notes)
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if any(problem.is_error for problem in problems) else level,
            name=f"pedbayes_ros: {self._node.get_fully_qualified_name()}",
            message=" | ".join(problem.text for problem in problems) or "OK",
            hardware_id=f"pedbayes_ros {self._node.get_namespace()}",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def _close_window(self, now: float) -> None:
        recent, span_s = self._totals - self._at_window_start, now - self._window_start_s
        self._rates = {
            "input_hz": f"{recent['received'] / span_s:.1f}",
            "output_hz": f"{recent['processed'] / span_s:.1f}",
        }
        if self._latencies_s:
            self._rates["latency_ms"] = f"{1e3 * sum(self._latencies_s) / len(self._latencies_s):.1f}"
            self._rates["worst_latency_ms"] = f"{1e3 * max(self._latencies_s):.1f}"
        is_settled = self._window_start_s - self.started_s > DISCOVERY_S
        kept_share = recent["processed"] / recent["received"] if recent["received"] > 4 and is_settled else 1.0
        self._kept_shares = [self._kept_shares[1], kept_share]
        self._at_window_start, self._window_start_s, self._latencies_s = self._totals.copy(), now, []
