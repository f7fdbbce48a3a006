"""Between processes, the detector waits for its last frame to be validated. Else each node would drop other frames."""

from pedbayes_ros.ros import topics
from pedbayes_ros.ros.messages.wire import Delivery
from pedbayes_ros.ros.node.base import DEPTH, STEADY_CLOCK, BaseNode
from pedbayes_ros.ros.node.subscription import Subscription

LONGEST_WAIT_S = 0.25


class Pace:
    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._answers = None if node.process.has_all_nodes else Subscription(node, topics.VALIDATED, self._hear, DEPTH)
        self._awaited_ns: int | None = None
        self._timer = node.create_timer(LONGEST_WAIT_S, self._go_on, clock=STEADY_CLOCK)

    @property
    def is_waiting(self) -> bool:
        return self._awaited_ns is not None

    def wait_for(self, stamp_ns: int) -> None:
        if self._answers and self._node.count_publishers(self._answers.name):
            self._awaited_ns = stamp_ns
            self._timer.reset()

    def _hear(self, delivery: Delivery) -> None:
        if delivery.stamp_ns == self._awaited_ns:
            self._go_on()

    def _go_on(self) -> None:
        self._awaited_ns = None
        self._timer.cancel()
        self._node.worker.ask()
