"""What the nodes hand to each other for a frame: as objects within a process, and as messages between processes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from std_msgs.msg import Header

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.pose import CameraPose
from pedbayes_ros.intake.detection_array import detections_in
from pedbayes_ros.intake.encodings import decode
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.messages.detections import to_message
from pedbayes_ros.ros.messages.images import image_message
from pedbayes_ros.ros.messages.wire import parse
from pedbayes_ros.ros.messages.world import pose_from_message, pose_message
from pedbayes_ros.ros.topics import Topic


@dataclass(frozen=True, eq=False)
class Origin:
    """What the detector knows of a frame, and `pedestrians/pose` carries."""

    header: Header
    pose: CameraPose
    arrived_ns: int  # when the image reached the detector, by the system's clock
    model_checksum: int


@dataclass(frozen=True, eq=False)
class Parcel:
    """All of one frame that a node has asked for."""

    origin: Origin
    detections: Detections
    frame: Any  # a Frame, or None
    foreground: Array | None


def message_of(topic: Topic, content: Any, header: Header) -> Any:
    if topic == topics.FRAME:
        return image_message(content.image, header)
    if topic == topics.FOREGROUND:
        return image_message(np.zeros((0, 0), np.uint8) if content is None else content, header)
    if topic == topics.POSE:
        message = pose_message(content.pose, header)
        message.arrived_ns, message.model_checksum = content.arrived_ns, content.model_checksum
        return message
    return to_message(content, header)


def parcel_of_objects(objects: Mapping[Topic, Any]) -> Parcel:
    """The first are the detections."""
    detections = next(iter(objects.values()))
    return Parcel(objects[topics.POSE], detections, objects.get(topics.FRAME), objects.get(topics.FOREGROUND))


def parcel_of_messages(serialised: Mapping[Topic, bytes]) -> Parcel:
    messages = {topic: parse(raw, topic.load()) for topic, raw in serialised.items()}
    pose, image, mask = messages[topics.POSE], messages.get(topics.FRAME), messages.get(topics.FOREGROUND)
    origin = Origin(pose.header, pose_from_message(pose), pose.arrived_ns, pose.model_checksum)
    detections = detections_in(next(iter(messages.values())), origin.pose)
    if image and (image.width, image.height) != detections.scene.view.size:
        raise InputError("a frame does not fit its detections: give each camera's nodes a namespace of their own")
    frame = Frame(decode(image), detections.scene) if image else None
    return Parcel(origin, detections, frame, decode(mask)[..., 0] if mask and mask.width else None)
