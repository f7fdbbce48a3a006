"""The real nodes, with a camera and listeners in this process. Run it from a shell that has ROS."""

import os
import time

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import serialize_message

from pedbayes_ros.intake.camera_topics import CAMERA_FRAME, CAMERA_IMAGE, camera_info_beside
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.messages import camera_info_message, header_of, image_message
from pedbayes_ros.ros.wire import stamp_of_serialised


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
        self._node, self._executor = rclpy.create_node("benchmark"), SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._images = self._node.create_publisher(topics.IMAGE.load(), CAMERA_IMAGE, 10)
        self._infos = self._node.create_publisher(topics.CAMERA_INFO.load(), camera_info_beside(CAMERA_IMAGE), 10)
        self.frames = []
        for shot in sequence.shots():
            header = header_of(shot.stamp_ns, CAMERA_FRAME)
            messages = image_message(shot.read(), header), camera_info_message(shot.info, header)
            self.frames.append(tuple(map(serialize_message, messages)))
        self._sent_s = {}
        self.latencies_s = {topic: [] for topic in (topics.VALIDATED, topics.TRACKED)}
        for topic, heard in self.latencies_s.items():
            self._node.create_subscription(topic.load(), topic.name, self._listener(heard), 10, raw=True)

    def _listener(self, heard):
        return lambda raw: heard.append(time.monotonic() - self._sent_s[stamp_of_serialised(raw)])

    def play(self, frames, hz):
        due_s = time.monotonic()
        for image, info in frames:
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
