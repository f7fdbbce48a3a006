"""Publishes a sequence as a camera would."""

import contextlib
import math
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.playback import with_progress
from pedbayes_ros.datasets.sequence import Sequence, Shot
from pedbayes_ros.intake.admission import JUMP_BACK_S
from pedbayes_ros.intake.camera_topics import CAMERA_FRAME, CAMERA_IMAGE, camera_info_beside
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.messages.images import camera_info_message, header_of, image_message
from pedbayes_ros.ros.messages.wire import parse, stamp_of_serialised

WARM_UP_OFFSET_NS, WARM_UP_STEP_NS, WARM_UP_ANSWERS = 3600 * 10**9, 10**7, 3
REFUSED_AFTER_S = 10.0  # of answers without the calibration that was sent
RESEND_S, GIVE_UP_S = 3.0, 60.0


class Replayer(Node):
    def __init__(self, lockstep: bool) -> None:
        super().__init__("replay")
        self._images = self.create_publisher(topics.IMAGE.load(), CAMERA_IMAGE, 10)
        self._infos = self.create_publisher(topics.CAMERA_INFO.load(), camera_info_beside(CAMERA_IMAGE), 10)
        self._answers = dict.fromkeys((topics.VALIDATED, topics.TRACKED) if lockstep else (), 0)
        self._last_answer = b""
        for topic in self._answers:
            self.create_subscription(topic.load(), topic.name, partial(self._on_answer, topic), 10, raw=True)
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)

    def _on_answer(self, topic: topics.Topic, raw: bytes) -> None:
        self._answers[topic], self._last_answer = stamp_of_serialised(raw), raw

    def _wait(self, done: Callable[[], object], timeout_s: float) -> bool:
        deadline_s = time.monotonic() + timeout_s
        while not done() and time.monotonic() < deadline_s:
            self._spinner.spin_once(timeout_sec=0.05)
        return bool(done())

    def send(self, shot: Shot, image: Array, stamp_ns: int) -> None:
        header = header_of(stamp_ns, CAMERA_FRAME)
        if shot.info:
            self._infos.publish(camera_info_message(shot.info, header))
        self._images.publish(image_message(image, header))

    def wait_for_listener(self) -> None:
        print(f"waiting for a subscriber to {CAMERA_IMAGE}", file=sys.stderr)
        self._wait(self._images.get_subscription_count, float("inf"))
        listeners = partial(self.get_subscriptions_info_by_topic, CAMERA_IMAGE)
        # The detector becomes reliable soon after it sees us, and would lose frames until then.
        self._wait(lambda: all(one.qos_profile.reliability == ReliabilityPolicy.RELIABLE for one in listeners()), 2.0)

    def answered(self, shot: Shot, image: Array, stamp_ns: int, timeout_s: float) -> bool:
        self.send(shot, image, stamp_ns)
        return self._wait(lambda: set(self._answers.values()) == {stamp_ns}, timeout_s)

    def warm_up(self, shot: Shot, image: Array) -> None:
        """Only answers prove that every link is up, and only calibrated ones prove the calibration's own link.

        These frames are an hour ahead, so the real first one resets.
        """
        stamp_ns, deadline_s = shot.stamp_ns + WARM_UP_OFFSET_NS, time.monotonic() + GIVE_UP_S
        answered_s: list[float] = []
        while len(answered_s) < WARM_UP_ANSWERS or self._awaits_calibration(shot, since_s=answered_s[0]):
            stamp_ns += WARM_UP_STEP_NS
            if self.answered(shot, image, stamp_ns, RESEND_S if all(self._answers.values()) else 0.3):
                answered_s.append(time.monotonic())
            elif time.monotonic() > deadline_s:
                raise self._silence()

    def _awaits_calibration(self, shot: Shot, since_s: float) -> bool:
        is_calibrated = parse(self._last_answer, topics.VALIDATED.load()).scene.calibrated
        return bool(shot.info) and not is_calibrated and time.monotonic() - since_s < REFUSED_AFTER_S

    def play_in_lockstep(self, shots: Iterator[tuple[Shot, Array]]) -> None:
        last_ns = None
        for shot, image in shots:
            if last_ns is None:
                self.warm_up(shot, image)
            elif 0 <= last_ns - shot.stamp_ns <= JUMP_BACK_S * 1e9:
                continue  # the detector would drop it
            last_ns = shot.stamp_ns
            if not any(self.answered(shot, image, last_ns, RESEND_S) for _ in range(int(GIVE_UP_S / RESEND_S))):
                raise self._silence()

    def play_in_time(self, shots: Iterator[tuple[Shot, Array]], rate: float) -> None:
        due_s, last_ns, step_s = time.monotonic(), None, 0.0
        for shot, image in shots:
            step_s = max(shot.stamp_ns - (last_ns or shot.stamp_ns), 0) / 1e9 / rate
            due_s, last_ns = max(due_s + step_s, time.monotonic() - step_s), shot.stamp_ns
            time.sleep(max(due_s - time.monotonic(), 0))
            self.send(shot, image, shot.stamp_ns)
        time.sleep(step_s)

    def _silence(self) -> InputError:
        names = " and ".join(self.resolve_topic_name(topic.name) for topic in self._answers)
        return InputError(
            f"lockstep needs answers on {names}, and had none in {GIVE_UP_S:.0f} s: are all nodes running?"
        )


def replay_sequence(sequence: Sequence, rate: float, loop: bool, lockstep: bool) -> None:
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = Replayer(lockstep)
    rate = math.inf if sequence.is_live else rate
    play = node.play_in_lockstep if lockstep else partial(node.play_in_time, rate=rate)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            node.wait_for_listener()
            play(_readable(sequence))
            while loop and not sequence.is_live:
                play(_readable(sequence))
            time.sleep(0.3)  # the last image may still be on its way
    finally:
        node.destroy_node()
        rclpy.try_shutdown()


def _readable(sequence: Sequence) -> Iterator[tuple[Shot, Array]]:
    for shot in with_progress(sequence, "replaying"):
        try:
            yield shot, shot.read()
        except InputError as error:
            if not sequence.recorded:
                raise
            print(f"{sequence.path}: dropped frame {shot.number}: {error}", file=sys.stderr)
