"""What all nodes share: the lifecycle, parameters, publishers and diagnostics."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, ClassVar

from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from std_msgs.msg import Header

from pedbayes_ros.core.model import Model
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.core.problems import Problem
from pedbayes_ros.core.settings import Settings
from pedbayes_ros.ros import handover
from pedbayes_ros.ros.health import PERIOD_S, Health
from pedbayes_ros.ros.messages import stamp_ns_of
from pedbayes_ros.ros.node_settings import LifecycleSettings, ModelSettings
from pedbayes_ros.ros.parameters import Parameters, overrides
from pedbayes_ros.ros.subscription import NO_PUBLISHER_EVENTS, Subscription
from pedbayes_ros.ros.topics import Topic
from pedbayes_ros.ros.worker import Worker

DEPTH = 10  # reliable and volatile, as by default: best effort loses most large frames
STEADY_CLOCK = Clock(clock_type=ClockType.STEADY_TIME)
INACTIVE = "not active, so it sends nothing: activate it, or launch it without autostart:=false"

_shared_model = cache(load_model)


@dataclass(frozen=True)
class Process:
    """What the nodes of one process have in common."""

    arguments: Mapping[str, str]  # the launch's, which win over any parameter file
    has_all_nodes: bool = False  # they then hand each other objects
    receivers: dict[Topic, list[Callable[[int, Any], None]]] = field(default_factory=dict)  # of a stamp and an object


class BaseNode(LifecycleNode):
    """All is built and checked at the start, so configuring has nothing left to do."""

    NAME: ClassVar[str]
    SETTINGS: ClassVar[tuple[type[Settings], ...]]
    INPUTS: ClassVar[tuple[Topic, ...]]
    OUTPUTS: ClassVar[tuple[Topic, ...]]
    SERVICES: ClassVar[tuple[Topic, ...]] = ()

    def __init__(self, process: Process) -> None:
        super().__init__(
            self.NAME,
            parameter_overrides=overrides(process.arguments),
            automatically_declare_parameters_from_overrides=True,
        )
        self.process, self.health = process, Health(self)
        self.settings = Parameters(self, (*self.SETTINGS, LifecycleSettings), self.on_setting)
        for note in self.settings.notes:
            self.health.note(note, is_warning=True)
        self.out = {
            topic: self.create_publisher(kind, topic.name, DEPTH, event_callbacks=NO_PUBLISHER_EVENTS)
            for topic in self.OUTPUTS
            if (kind := topic.load())
        }
        self.sources: list[Subscription] = []
        self.is_active = False
        self.worker = Worker(self, self._work_if_active)
        self.create_timer(PERIOD_S, self._report, clock=STEADY_CLOCK)
        service = self._service_change_state
        service.callback = partial(_refusing_invalid_transitions, service.callback)

    @property
    def model(self) -> Model:
        return _shared_model(self.settings.of(ModelSettings).model)

    def wanted(self, topic: Topic) -> bool:
        return topic in self.out and self.out[topic].get_subscription_count() > 0

    def hand_over(self, topic: Topic, content: Any, header: Header) -> None:
        """To the next nodes. It becomes a message only for those in another process."""
        for receiver in self.process.receivers.get(topic, ()):
            receiver(stamp_ns_of(header), content)
        if self.wanted(topic):
            self.out[topic].publish(handover.message_of(topic, content, header))

    def work(self) -> None:
        """Processes the newest complete input, if there is one."""
        raise NotImplementedError

    def check(self) -> list[Problem]:
        """Called twice a second while it is active."""
        raise NotImplementedError

    def restart(self) -> None:
        """Forgets what came before a pause."""
        raise NotImplementedError

    def on_setting(self, changed: Settings) -> None:
        """Called when one of these has been set while running."""

    def on_activate(self, _state: Any) -> TransitionCallbackReturn:
        self.health.restart()
        self.restart()
        for source in self.sources:
            source.open()
        self.is_active = True
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _state: Any) -> TransitionCallbackReturn:
        self.is_active = False
        for source in self.sources:
            source.close()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        return self.on_deactivate(state)

    def _work_if_active(self) -> None:
        if self.is_active:
            self.work()

    def _report(self) -> None:
        self.health.report(self.check() if self.is_active else [Problem("inactive", INACTIVE)])


def _refusing_invalid_transitions(change_state: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
    """rclpy would let the error end the process, as when a manager activates a node that is active."""
    try:
        return change_state(request, response)
    except RuntimeError:
        return response


def unique_start() -> int:
    """A number from which to count ids or epochs, above all that an earlier run has given out."""
    return time.time_ns() // 10**7 * 10_000 + 1
