"""ROS 1 and ROS 2 bags, read and written without ROS."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.sequence import Sequence, Shot
from pedbayes_ros.intake.calibration import CameraInfo
from pedbayes_ros.intake.camera_topics import CAMERA_FRAME, CAMERA_IMAGE, camera_info_beside
from pedbayes_ros.intake.encodings import decode

IMAGE, COMPRESSED, INFO = (f"sensor_msgs/msg/{name}" for name in ("Image", "CompressedImage", "CameraInfo"))
SUFFIXES = {".bag", ".mcap", ".db3"}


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


def open_bag(path: Path, topic: str | None) -> Sequence:
    with _opened(path) as reader:
        topics = {name: info for name, info in reader.topics.items() if info.msgcount}
    images = sorted(name for name, info in topics.items() if info.msgtype in (IMAGE, COMPRESSED))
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
    return Sequence(path, partial(_shots, path, chosen[0], info_topic), topics[chosen[0]].msgcount, recorded=True)


def _shots(path: Path, image_topic: str, info_topic: str | None) -> Iterator[Shot]:
    with _opened(path) as reader:

        def messages(*topics: str | None) -> Iterator[tuple[int, Any]]:
            connections = [connection for connection in reader.connections if connection.topic in topics]
            for connection, arrival_ns, raw in reader.messages(connections) if connections else ():
                yield arrival_ns, reader.deserialize(raw, connection.msgtype)

        info = next((CameraInfo.from_message(message) for _, message in messages(info_topic)), None)
        number = 0
        for arrival_ns, message in messages(image_topic, info_topic):
            if hasattr(message, "distortion_model"):
                info = CameraInfo.from_message(message)
            else:
                number += 1
                stamp_ns = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
                yield Shot(number, stamp_ns or arrival_ns, partial(decode, message), info)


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
