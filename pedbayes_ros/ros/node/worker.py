"""Runs a node's work once its executor has emptied every queue, so that the work is always on the newest input."""

from collections.abc import Callable

from rclpy.node import Node

MOST_DELAYS = 50  # a flood of messages must not put the work off for ever


class Worker:
    """An executor takes one message from each queue in a round, and then serves the guard conditions.

    So the queues are empty if a round has brought nothing since the guard was triggered.
    """

    def __init__(self, node: Node, work: Callable[[], None]) -> None:
        self._work, self._guard = work, node.create_guard_condition(self._on_guard)
        self._has_news = self._is_asked = False
        self._delays = 0

    def count_arrival(self) -> None:
        self._has_news = self._is_asked

    def ask(self) -> None:
        """Any thread may call this."""
        self._is_asked = True
        self._guard.trigger()

    def _on_guard(self) -> None:
        has_news, self._has_news = self._has_news, False
        if has_news and self._delays < MOST_DELAYS:
            self._delays += 1
            self._guard.trigger()
            return
        self._delays, self._is_asked = 0, False
        self._work()
