"""Real nodes in their own processes, on a ROS domain of their own, with a camera and listeners in the test's."""

import array
import itertools
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from cameras import encoded
from street import INFO, Person

rclpy = pytest.importorskip("rclpy", reason="needs ROS 2: `make test` sets it up")
pytest.importorskip("pedbayes_ros.msg", reason="needs the built messages: `make test` builds them")

from diagnostic_msgs.msg import DiagnosticArray  # noqa: E402
from rclpy.executors import SingleThreadedExecutor  # noqa: E402
from rclpy.parameter import Parameter  # noqa: E402
from sensor_msgs.msg import CameraInfo, Image  # noqa: E402

from pedbayes_ros.ros.launching.processes import Graph  # noqa: E402
from pedbayes_ros.ros.messages.images import camera_info_message, header_of, stamp_of  # noqa: E402
from pedbayes_ros.ros.node import fast_dds  # noqa: E402
from pedbayes_ros.ros.topics import Topic  # noqa: E402

WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
DOMAINS = (10 + 22 * (WORKER % 4) + (os.getpid() + n) % 22 for n in itertools.count())
PEDBAYES = [sys.executable, "-c", "from pedbayes_ros.cli.main import main; main()"]
PEOPLE = Person("dark", -1.5, 6), Person("red", 1.0, 5)
PATIENCE_S = 60  # only a failing test waits this long


class Rig(ExitStack):
    def __init__(self, street, folder):
        super().__init__()
        domain, self.street, self._log = next(DOMAINS), street, folder / "nodes.log"
        self.options = {"stdout": self.enter_context(self._log.open("a")), "stderr": subprocess.STDOUT}
        self.options["env"] = os.environ | {
            "ROS_DOMAIN_ID": str(domain),
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
            "ROS_PYTHON_CHECK_FIELDS": "1",
            "ROS_LOG_DIR": str(folder),
        }
        context = rclpy.Context()
        with fast_dds.own_profile(sends_frames=True):  # as the manual asks of a camera's driver
            rclpy.init(context=context, domain_id=domain, signal_handler_options=rclpy.SignalHandlerOptions.NO)
            self.node = rclpy.create_node("rig", context=context)
        self.callback(context.shutdown)
        self._executor = SingleThreadedExecutor(context=context)
        self.callback(self.node.destroy_node)
        self._executor.add_node(self.node)
        self._reports, self._clients = {}, {}
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50)

    def _on_diagnostics(self, message):
        self._reports |= {status.name.rpartition(" /")[2]: status for status in message.status}

    @property
    def log(self):
        return self._log.read_text()

    def graph(self, camera="moving", only=None, **arguments):
        graph = Graph(camera, arguments, **self.options)
        if not only:
            return self.enter_context(graph)
        graph.start(*only)
        return self.push(graph)

    def process(self, *command):
        process = subprocess.Popen(list(map(str, command)), **self.options)
        self.callback(process.wait, 20)
        self.callback(process.send_signal, 2)
        return process

    def listen(self, topic, namespace=""):
        heard = []
        self.node.create_subscription(topic.load(), f"{namespace}/{topic.name.lstrip('/')}", heard.append, 200)
        return heard

    def stop_listening(self, *topics):
        for subscription in list(self.node.subscriptions):
            if subscription.topic_name.lstrip("/") in (topic.name for topic in topics):
                self.node.destroy_subscription(subscription)

    def call(self, service, **fields):
        kind = service.load("srv")
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, f"/{service.name}")
        client = self._clients[service]
        self.until(lambda: client.service_is_ready() and self._reports, period_s=0.01)
        answer = client.call_async(kind.Request(**fields))
        self.until(answer.done, period_s=0.01)
        return answer.result()

    def set(self, node, **value):
        parameters = [Parameter(name, value=one).to_parameter_msg() for name, one in value.items()]
        service = Topic(f"{node}/set_parameters", "rcl_interfaces/SetParameters", "")
        return self.call(service, parameters=parameters).results[0]

    def spin(self, seconds):
        deadline_s = time.monotonic() + seconds
        while (left_s := deadline_s - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left_s)

    def until(self, done, each=None, period_s=0.1, patience_s=PATIENCE_S):
        """Calls `each` until `done` holds."""
        deadline_s = time.monotonic() + patience_s
        while not done():
            assert time.monotonic() < deadline_s, f"{[s.message for s in self._reports.values()]}\n{self.log}"
            if each:
                each()
            self.spin(period_s)

    def until_answered(self, camera, *topics_heard):
        self.until(lambda: all(map(camera.is_answered, topics_heard)), period_s=0.01)

    def status(self, node):
        return self._reports.get(node)

    def says(self, node, text):
        return node in self._reports and text in self._reports[node].message

    def value(self, node, key):
        values = self._reports[node].values if node in self._reports else []
        return next((pair.value for pair in values if pair.key == key), "")

    def camera(self, namespace="/camera", **options):
        return Camera(self, namespace, **options)


class Camera:
    """Its stamps advance by a tenth of a second a frame, whatever the clock says."""

    def __init__(self, rig, namespace, qos=10, info=INFO, info_qos=10, people=PEOPLE):
        self.images = rig.node.create_publisher(Image, f"{namespace}/image_raw", qos)
        self.infos = rig.node.create_publisher(CameraInfo, f"{namespace}/camera_info", info_qos)
        self.street, self.info, self.people, self.stamp_ns = rig.street, info, people, 100 * 10**9

    def message(self, image=None, encoding="bgr8", padding=0, **changes):
        self.stamp_ns += 10**8
        fields = vars(encoded(self.street.picture(self.people) if image is None else image, encoding, padding))
        fields |= {"header": header_of(self.stamp_ns, "lens"), "encoding": encoding} | changes
        return Image(**fields | {"data": array.array("B", fields["data"])})

    def send(self, image=None, **changes):
        message = self.message(image, **changes)
        if self.info:
            self.infos.publish(camera_info_message(self.info, message.header))
        self.images.publish(message)
        self.last = message

    def is_answered(self, heard):
        return bool(heard) and stamp_of(heard[-1]) == self.stamp_ns


def sees(heard, count=2):
    """A condition: the newest message holds that many people, and the calibration has come, so that their ids last."""
    return lambda: bool(heard) and heard[-1].status == heard[-1].OK and len(heard[-1].detections) == count


def sees_after(heard, stamp_ns):
    """As `sees`, in a later frame: answers to earlier ones may still be on their way."""
    return lambda: sees(heard)() and stamp_of(heard[-1]) > stamp_ns
