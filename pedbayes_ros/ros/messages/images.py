"""Headers, images and calibrations as messages."""

import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo as CameraInfoMessage
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.intake.calibration import CameraInfo


def header_of(stamp_ns: int, frame_id: str) -> Header:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame_id)


def stamp_ns_of(header: Header) -> int:
    return int(header.stamp.sec * 10**9 + header.stamp.nanosec)


def stamp_of(message: Any) -> int:
    return stamp_ns_of(message.header)


def image_message(image: Array, header: Header) -> Image:
    height, width = image.shape[:2]
    encoding, channels = ("bgr8", 3) if image.ndim == 3 else ("mono8", 1)
    message = Image(header=header, height=height, width=width, encoding=encoding, step=width * channels)
    message.data = array.array("B", image.tobytes())  # anything else is checked a byte at a time
    return message


def camera_info_message(info: CameraInfo, header: Header) -> CameraInfoMessage:
    message = CameraInfoMessage(header=header, width=info.width, height=info.height, r=np.eye(3).ravel())
    message.k, message.p, message.d = (list(map(float, matrix)) for matrix in (info.k, info.p, info.d))
    message.distortion_model, (message.binning_x, message.binning_y) = info.distortion_model, info.binning
    message.roi.x_offset, message.roi.y_offset, message.roi.width, message.roi.height = info.roi
    return message
