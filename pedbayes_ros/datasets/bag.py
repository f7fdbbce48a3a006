"""ROS 1 and ROS 2 bags, read and written without ROS."""

import posixpath
import re
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import alias
from pedbayes_ros.datasets.bag_files import Bag, rosbags
from pedbayes_ros.datasets.sequence import Sequence, Shot
from pedbayes_ros.datasets.transforms import TransformTree
from pedbayes_ros.intake.calibration import CameraInfo
from pedbayes_ros.intake.camera_topics import CAMERA_FRAME, CAMERA_IMAGE, camera_info_beside
from pedbayes_ros.intake.depth import decode_depth, paired
from pedbayes_ros.intake.encodings import decode

IMAGE, COMPRESSED, INFO = (f"sensor_msgs/msg/{name}" for name in ("Image", "CompressedImage", "CameraInfo"))
TF = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
TF_LATE_NS, DEPTH_LATE_NS = 5 * 10**8, 5 * 10**9  # how long after their image they may be recorded


def open_bag(path: Path, topic: str | None, depth: str | None = None) -> Sequence:
    bag = Bag(path)
    images = bag.topics_of(IMAGE, COMPRESSED)
    depth_topic = next((name for name in images if depth and name.strip("/") == depth.strip("/")), None)
    if depth and not depth_topic:
        raise InputError(f"{path} has no depth images on {depth}; its image topics are {', '.join(images) or 'none'}")
    image_topic = _image_topic(bag, [name for name in images if name != depth_topic], topic)
    info_topic = _info_topic(bag.topics_of(INFO), image_topic, images)
    shots = partial(_shots, bag, image_topic, info_topic, depth_topic, _tf_topics(bag.topics_of(*TF), image_topic))
    return Sequence(path, shots, bag.counts[image_topic], recorded=True, is_admitted="pedestrians/" in image_topic)


def _image_topic(bag: Bag, images: list[str], asked_for: str | None) -> str:
    """Unasked, it is the only one that is neither depth nor one of ours; or else our `frame`."""
    if not images:
        listed = ", ".join(bag.types) or "none"
        raise InputError(f"{bag.path} has no Image or CompressedImage messages; its topics are {listed}")
    if asked_for:
        chosen = [name for name in images if name.strip("/") == asked_for.strip("/")]
    else:
        cameras = [name for name in images if "depth" not in name.lower() and "pedestrians/" not in name]
        chosen = cameras or [name for name in images if name.endswith("pedestrians/frame")] or images
    if len(chosen) != 1:
        raise InputError(f"{bag.path} has the image topics {', '.join(images)}: pick one with --image-topic")
    return chosen[0]


def _info_topic(infos: list[str], image_topic: str, images: list[str]) -> str | None:
    """The one beside the image. Else the one whose name is nearest to its name, unless that is another image's."""

    def nearness(first: str, second: str) -> int:
        return len(Path(posixpath.commonpath([f"/{first}", f"/{second}"])).parts)

    if "pedestrians/" in image_topic:  # it has been shrunk and turned
        return None
    if camera_info_beside(image_topic) in infos:
        return camera_info_beside(image_topic)
    own = [info for info in infos if all(nearness(info, image_topic) >= nearness(info, other) for other in images)]
    most = max((nearness(info, image_topic) for info in own), default=0)
    nearest = [info for info in own if nearness(info, image_topic) == most]
    return nearest[0] if len(nearest) == 1 else None


def _tf_topics(names: list[str], image_topic: str) -> tuple[str, str] | None:
    """The moving and the static one: those in the namespace nearest to the image's, as Nav2 remaps them."""
    namespaces = {name.rpartition("tf")[0] for name in names if name.rpartition("/")[2] in ("tf", "tf_static")}
    above = [namespace for namespace in namespaces if image_topic.lstrip("/").startswith(namespace.lstrip("/"))]
    namespace = max(above, key=len, default=None)
    return None if namespace is None else (f"{namespace}tf", f"{namespace}tf_static")


class _Queue:
    """Messages that are drawn as their time comes."""

    def __init__(self, messages: Iterator[tuple[int, Any]]) -> None:
        self._messages, self._next = messages, next(messages, None)

    def until(self, last_ns: int) -> Iterator[Any]:
        while self._next and self._next[0] <= last_ns:
            (_, message), self._next = self._next, next(self._messages, None)
            yield message


def _stamp_ns(message: Any) -> int:
    return int(message.header.stamp.sec * 10**9 + message.header.stamp.nanosec)


def _shots(
    bag: Bag, image_topic: str, info_topic: str | None, depth_topic: str | None, tf_topics: tuple[str, str] | None
) -> Iterator[Shot]:
    info = next((CameraInfo.from_message(message) for _, message in bag.messages(info_topic)), None)
    moving_topic, static_topic = tf_topics or (None, None)
    tree, moving, depths = TransformTree(), _Queue(bag.messages(moving_topic)), _Queue(bag.messages(depth_topic))
    for _, message in bag.messages(static_topic):
        tree.add(message, is_static=True)
    number, recent_depths = 0, deque[tuple[int, Any]](maxlen=100)
    for arrival_ns, message in bag.messages(image_topic, info_topic):
        if hasattr(message, "distortion_model"):
            info = CameraInfo.from_message(message)
            continue
        number, stamp_ns = number + 1, _stamp_ns(message) or arrival_ns
        for transforms in moving.until(arrival_ns + TF_LATE_NS):
            tree.add(transforms, is_static=False)
        is_ahead = recent_depths and 0 <= recent_depths[-1][0] - stamp_ns < DEPTH_LATE_NS
        for found in () if is_ahead else depths.until(arrival_ns + DEPTH_LATE_NS):
            recent_depths.append((_stamp_ns(found), found))
            if 0 <= _stamp_ns(found) - stamp_ns < DEPTH_LATE_NS:
                break
        depth = partial(_depth, list(recent_depths), message) if depth_topic else None
        frame_id = message.header.frame_id
        yield Shot(number, stamp_ns, partial(decode, message), info, frame_id, tree if tf_topics else None, depth)


def _depth(stamped: list[tuple[int, Any]], colour: Any, size: tuple[int, int]) -> Array:
    return decode_depth(paired(stamped, _stamp_ns(colour)), size, colour.header.frame_id)


def write_bag(path: Path, shots: Iterable[Shot]) -> None:
    """SQLite with metadata version 8: Humble has no MCAP plugin by default, and cannot parse version 9's QoS lists."""
    library = rosbags()
    types, connections = library.types, {}
    plain = alias(path.parent) / re.sub(r"[^-\w]", "_", path.name)
    try:
        with library.Writer(plain, version=8) as writer:
            for shot in shots:
                for topic, message in _messages(shot, types.types):
                    kind = message.__msgtype__
                    if topic not in connections:
                        connections[topic] = writer.add_connection(topic, kind, typestore=types)
                    writer.write(connections[topic], shot.stamp_ns, types.serialize_cdr(message, kind))
    except sqlite3.Error as error:
        raise InputError(f"cannot write the bag {path.name}: {error}") from None
    plain.rename(path)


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
