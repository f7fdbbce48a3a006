"""The real nodes, with a camera and listeners in this process. Run it from a shell that has ROS."""

import itertools
import os
import sys
import time

import rclpy
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import serialize_message

from pedbayes_ros.intake.camera_topics import CAMERA_FRAME, CAMERA_IMAGE, camera_info_beside
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.launching.graph import NODES
from pedbayes_ros.ros.messages.images import camera_info_message, header_of, image_message
from pedbayes_ros.ros.messages.wire import stamp_of_serialised

PATIENCE_S = 60


def cpu_s(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return sum(map(int, stat.read().rpartition(")")[2].split()[11:13])) / os.sysconf("SC_CLK_TCK")


def proportional_mb(pid):
    """Resident memory, with each shared page divided among its users, so that processes can be added up."""
    with open(f"/proc/{pid}/smaps_rollup") as rollup:
        return next(int(line.split()[1]) for line in rollup if line.startswith("Pss:")) / 1024


class Live:
    """Frames are serialised beforehand, so that the camera takes next to nothing of the two cores."""

    def __init__(self, sequence):
        rclpy.init()
        self.node, self._executor = rclpy.create_node("benchmark"), SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._images = self.node.create_publisher(topics.IMAGE.load(), CAMERA_IMAGE, 10)
        self._infos = self.node.create_publisher(topics.CAMERA_INFO.load(), camera_info_beside(CAMERA_IMAGE), 10)
        self.frames = []
        for shot in sequence.shots():
            header = header_of(shot.stamp_ns, CAMERA_FRAME)
            messages = image_message(shot.read(), header), camera_info_message(shot.info, header)
            self.frames.append(tuple(map(serialize_message, messages)))
        self._sent_s = {}
        self.latencies_s = {topic: [] for topic in (topics.VALIDATED, topics.TRACKED, topics.OBSTACLES)}
        for topic, heard in self.latencies_s.items():
            self.node.create_subscription(topic.load(), topic.name, self._listener(heard), 10, raw=True)
        self._managers = {
            name: self.node.create_client(ChangeState, f"{name}/change_state") for name in NODES["static"]
        }
        self._endless = itertools.cycle(self.frames)

    def _listener(self, heard):
        return lambda raw: heard.append(time.monotonic() - self._sent_s[stamp_of_serialised(raw)])

    def play(self, frames, hz, before_each=lambda stamp_ns: None):
        due_s = time.monotonic()
        for image, info in frames:
            before_each(stamp_of_serialised(image))
            self._infos.publish(info)
            self._sent_s[stamp_of_serialised(image)] = time.monotonic()
            self._images.publish(image)
            due_s += 1 / hz
            self.wait(due_s - time.monotonic())

    def wait(self, seconds):
        deadline_s = time.monotonic() + seconds
        while (left_s := deadline_s - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left_s)

    def forget(self):
        self.wait(0.5)
        for heard in self.latencies_s.values():
            heard.clear()

    def warm_up(self):
        while len(self.latencies_s[topics.TRACKED]) < 30:
            self.play(self.frames[20:60], 14)
        self.forget()

    def until_answered(self, hz, since):
        """Plays on until `tracked` answers. Gives the seconds that took."""
        started_s, heard = time.monotonic(), self.latencies_s[topics.TRACKED]
        self.play(itertools.islice(self._endless, hz // 2), hz)  # what was on its way is no answer
        heard.clear()
        while not heard:
            self.play([next(self._endless)], hz)
            if time.monotonic() - started_s > PATIENCE_S:
                sys.exit(f"no output within {PATIENCE_S} s of {since}")
        return time.monotonic() - started_s

    def kill_and_restart(self, graph, names, hz):
        for name in names:
            graph.processes[name].kill()
            graph.processes[name].wait()
        graph.start(*names)
        return self.until_answered(hz, f"restarting {', '.join(names)}")

    def change_state(self, camera, transition):
        request = ChangeState.Request(transition=Transition(id=getattr(Transition, f"TRANSITION_{transition}")))
        for name in NODES[camera]:
            answer = self._managers[name].call_async(request)
            self._executor.spin_until_future_complete(answer, PATIENCE_S)
            if not answer.done() or not answer.result().success:
                sys.exit(f"{name} has failed to {transition.lower()}")
