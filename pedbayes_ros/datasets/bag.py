"""ROS 1 and ROS 2 bags, read and written without ROS."""

import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.sequence import Sequence, Shot
from pedbayes_ros.datasets.transforms import TransformTree
from pedbayes_ros.intake.calibration import CameraInfo
from pedbayes_ros.intake.camera_topics import CAMERA_FRAME, CAMERA_IMAGE, camera_info_beside
from pedbayes_ros.intake.depth import MOST_APART_S
from pedbayes_ros.intake.encodings import decode

IMAGE, COMPRESSED, INFO = (f"sensor_msgs/msg/{name}" for name in ("Image", "CompressedImage", "CameraInfo"))
SUFFIXES = {".bag", ".mcap", ".db3"}
TF = {"tf2_msgs/msg/TFMessage", "tf/msg/tfMessage"}
LOOK_AHEAD_NS = 5 * 10**8  # tf and depth may be recorded this long after the image that they belong to


def _rosbags() -> Any:
    try:
        from rosbags.highlevel import AnyReader
        from rosbags.rosbag2 import Writer
        from rosbags.typesys import Stores, get_typestore
    except ImportError:
        raise InputError("bags need the rosbags library: pip install rosbags") from None
    return SimpleNamespace(Reader=AnyReader, Writer=Writer, types=get_typestore(Stores.ROS2_JAZZY))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    library = _rosbags()
    try:
        with library.Reader([path], default_typestore=library.types) as reader:
            yield reader
    except InputError:
        raise
    except Exception as error:  # a damaged bag fails in SQLite, a decompressor or the deserialiser, each in its own way
        raise InputError(f"cannot read the bag {path}: {error}") from None


def open_bag(path: Path, topic: str | None, depth: str | None = None) -> Sequence:
    with _opened(path) as reader:
        topics = {name: info for name, info in reader.topics.items() if info.msgcount}
    images = sorted(name for name, info in topics.items() if info.msgtype in (IMAGE, COMPRESSED))
    depth_topic = next((name for name in images if depth and name.strip("/") == depth.strip("/")), None)
    if depth and not depth_topic:
        raise InputError(f"{path} has no depth images on {depth}; its image topics are {', '.join(images) or 'none'}")
    images = [name for name in images if name != depth_topic]
    if not images:
        raise InputError(
            f"{path} has no Image or CompressedImage messages; its topics are {', '.join(topics) or 'none'}"
        )
    chosen = [name for name in images if topic is None or name.strip("/") == topic.strip("/")]
    if len(chosen) != 1:
        raise InputError(f"{path} has the image topics {', '.join(images)}: pick one with --image-topic")
    infos = [name for name, info in topics.items() if info.msgtype == INFO]
    beside = camera_info_beside(chosen[0])
    info_topic = beside if beside in infos else infos[0] if len(infos) == len(images) == 1 else None
    tf_topics = _tf_topics([name for name, info in topics.items() if info.msgtype in TF], chosen[0])
    shots = partial(_shots, path, chosen[0], info_topic, depth_topic, tf_topics)
    return Sequence(path, shots, topics[chosen[0]].msgcount, recorded=True)


def _tf_topics(names: list[str], image_topic: str) -> tuple[str, str] | None:
    """The moving and the static one: those in the namespace nearest to the image's, as Nav2 remaps them."""
    namespaces = {name.rpartition("tf")[0] for name in names if name.rpartition("/")[2] in ("tf", "tf_static")}
    above = [namespace for namespace in namespaces if image_topic.lstrip("/").startswith(namespace.lstrip("/"))]
    namespace = max(above, key=len, default=None)
    return None if namespace is None else (f"{namespace}tf", f"{namespace}tf_static")


class _Messages:
    """Those of some topics, in the order of their arrival, with its time."""

    def __init__(self, reader: Any, *topics: str | None) -> None:
        connections = [connection for connection in reader.connections if connection.topic in topics]
        self._reader, self._raw = reader, iter(reader.messages(connections) if connections else ())
        self._next = next(self._raw, None)

    def until(self, last_ns: float = np.inf) -> Iterator[tuple[int, Any]]:
        while self._next and self._next[1] <= last_ns:
            (connection, arrival_ns, raw), self._next = self._next, next(self._raw, None)
            yield arrival_ns, self._reader.deserialize(raw, connection.msgtype)


def _stamp_ns(message: Any) -> int:
    return int(message.header.stamp.sec * 10**9 + message.header.stamp.nanosec)


def _shots(
    path: Path, image_topic: str, info_topic: str | None, depth_topic: str | None, tf_topics: tuple[str, str] | None
) -> Iterator[Shot]:
    with _opened(path) as reader:
        info = next((CameraInfo.from_message(message) for _, message in _Messages(reader, info_topic).until()), None)
        moving_topic, static_topic = tf_topics or (None, None)
        tree, moving, depths = TransformTree(), _Messages(reader, moving_topic), _Messages(reader, depth_topic)
        for _, message in _Messages(reader, static_topic).until():
            tree.add(message, is_static=True)
        number, recent_depths = 0, deque[Any](maxlen=100)
        for arrival_ns, message in _Messages(reader, image_topic, info_topic).until():
            if hasattr(message, "distortion_model"):
                info = CameraInfo.from_message(message)
                continue
            number, stamp_ns = number + 1, _stamp_ns(message) or arrival_ns
            for _, transforms in moving.until(arrival_ns + LOOK_AHEAD_NS):
                tree.add(transforms, is_static=False)
            recent_depths.extend(depth for _, depth in depths.until(arrival_ns + LOOK_AHEAD_NS))
            apart_s = [abs(_stamp_ns(depth) - stamp_ns) / 1e9 for depth in recent_depths]
            depth = recent_depths[int(np.argmin(apart_s))] if min(apart_s, default=1) <= MOST_APART_S else None
            frame_id = message.header.frame_id
            yield Shot(number, stamp_ns, partial(decode, message), info, frame_id, tree if tf_topics else None, depth)


def write_bag(path: Path, shots: Iterable[Shot]) -> None:
    """SQLite with metadata version 8: Humble has no MCAP plugin by default, and cannot parse version 9's QoS lists."""
    library = _rosbags()
    types, connections = library.types, {}
    try:
        with library.Writer(path, version=8) as writer:
            for shot in shots:
                for topic, message in _messages(shot, types.types):
                    kind = message.__msgtype__
                    if topic not in connections:
                        connections[topic] = writer.add_connection(topic, kind, typestore=types)
                    writer.write(connections[topic], shot.stamp_ns, types.serialize_cdr(message, kind))
    except sqlite3.Error as error:
        raise InputError(f"cannot write the bag {path.name}: {error}") from None


def _messages(shot: Shot, types: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    image, info = shot.read(), shot.info
    header = types["std_msgs/msg/Header"](
        types["builtin_interfaces/msg/Time"](*divmod(shot.stamp_ns, 10**9)), CAMERA_FRAME
    )
    if info:
        left, top, width, height = info.roi
        roi = types["sensor_msgs/msg/RegionOfInterest"](left, top, height, width, False)
        matrices = (np.array(matrix, float).ravel() for matrix in (info.d, info.k, np.eye(3), info.p))
        message = types[INFO](header, info.height, info.width, info.distortion_model, *matrices, *info.binning, roi)
        yield camera_info_beside(CAMERA_IMAGE), message
    yield CAMERA_IMAGE, types[IMAGE](header, *image.shape[:2], "bgr8", 0, 3 * image.shape[1], image.ravel())
