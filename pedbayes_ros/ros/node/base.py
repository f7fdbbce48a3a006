"""What all nodes share: the lifecycle, parameters, publishers and diagnostics."""

import contextlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar

from lifecycle_msgs.srv import ChangeState
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from std_msgs.msg import Header

from pedbayes_ros.core.model import Model
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.core.problems import Problem
from pedbayes_ros.core.settings import Settings
from pedbayes_ros.ros.launching.graph import STATES_FOLDER
from pedbayes_ros.ros.messages.images import stamp_ns_of
from pedbayes_ros.ros.node import handover
from pedbayes_ros.ros.node.health import PERIOD_S, Health
from pedbayes_ros.ros.node.parameters import Parameters, overrides
from pedbayes_ros.ros.node.subscription import NO_PUBLISHER_EVENTS, Subscriber
from pedbayes_ros.ros.node.worker import Worker
from pedbayes_ros.ros.settings import LifecycleSettings, ModelSettings
from pedbayes_ros.ros.topics import Topic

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


class BaseNode(LifecycleNode, Subscriber):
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
        self.sources, self.is_active = [], False
        folder = process.arguments.get(STATES_FOLDER)
        self._state_file = Path(folder, self.NAME) if folder else None
        self.worker = Worker(self, self._work_if_active)
        self.create_timer(PERIOD_S, self._report, clock=STEADY_CLOCK)
        service = next(service for service in self.services if service.srv_type is ChangeState)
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

    def start(self) -> None:
        """After a respawn it comes back as it was, since no manager would know that it has to start it again."""
        state = "active" if self.settings.of(LifecycleSettings).autostart else "unconfigured"
        if self._state_file and self._state_file.exists():
            state = self._state_file.read_text()
        if state in ("inactive", "active"):
            self.trigger_configure()
        if state == "active":
            self.trigger_activate()

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        return self._enter("inactive")

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self.health.restart()
        self.restart()
        return self._enter("active")

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        return self._enter("unconfigured")

    on_deactivate, on_shutdown = on_configure, on_cleanup

    def _enter(self, state: str) -> TransitionCallbackReturn:
        self.is_active = state == "active"
        for source in self.sources:
            source.open() if self.is_active else source.close()
        if self._state_file:
            with contextlib.suppress(OSError):  # the system may have cleared out its temporary files
                self._state_file.write_text(state)
        return TransitionCallbackReturn.SUCCESS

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
