"""What all nodes share: parameters, publishers, and a loop in which callbacks only store and work runs when idle."""

import signal
import sys
import time
from collections.abc import Callable
from typing import Any, ClassVar

import cv2
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from pedbayes_ros.core.errors import REFUSED, InputError
from pedbayes_ros.core.settings import Settings
from pedbayes_ros.ros import parameters
from pedbayes_ros.ros.health import Health, Problem
from pedbayes_ros.ros.topics import Topic

DEPTH = 10  # reliable and volatile, as by default: best effort loses most large frames
IDLE_S = 0.1
MOST_SPINS = 100  # between two pieces of work


class BaseNode(Node):
    NAME: ClassVar[str]
    SETTINGS: ClassVar[tuple[type[Settings], ...]]
    INPUTS: ClassVar[tuple[Topic, ...]]
    OUTPUTS: ClassVar[tuple[Topic, ...]]
    SERVICES: ClassVar[tuple[Topic, ...]] = ()

    def __init__(self) -> None:
        super().__init__(self.NAME, automatically_declare_parameters_from_overrides=True)
        self.values = parameters.declare(self, self.SETTINGS)
        self.health = Health(self)
        self.out = {
            topic: self.create_publisher(kind, topic.name, DEPTH) for topic in self.OUTPUTS if (kind := topic.load())
        }
        self.callbacks = 0  # a callback that stores something raises it

    def wanted(self, topic: Topic) -> bool:
        return topic in self.out and self.out[topic].get_subscription_count() > 0

    def work(self) -> None:
        """Processes the newest complete input, if there is one."""
        raise NotImplementedError

    def check(self) -> list[Problem]:
        """Called twice a second."""
        raise NotImplementedError


def spin(kind: Callable[[], BaseNode]) -> None:
    stop: list[Any] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *received: stop.append(received))
    cv2.setNumThreads(1)
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = kind()
    except (InputError, RuntimeError) as error:  # rclpy raises the latter for a parameter file that it cannot parse
        print(f"refused: {error}", file=sys.stderr)
        sys.exit(REFUSED)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not stop:
        _drain(executor, node)
        node.work()
        if node.health.is_due:
            node.health.report(node.check())
    node.destroy_node()
    rclpy.try_shutdown()


def _drain(executor: SingleThreadedExecutor, node: BaseNode) -> None:
    """Waits for a message, and takes all that are there.

    After each round of callbacks rclpy gives one empty spin, though more messages wait. Only a second means none.
    """
    empty_spins = 0
    for turn in range(MOST_SPINS):
        before = node.callbacks
        executor.spin_once(timeout_sec=0 if turn else IDLE_S)
        empty_spins = empty_spins + 1 if node.callbacks == before else 0
        if empty_spins == 2:
            return


def unique_start() -> int:
    """A number from which to count ids or epochs, above all that an earlier run has given out."""
    return time.time_ns() // 10**7 * 10_000 + 1
