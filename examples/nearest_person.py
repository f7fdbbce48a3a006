"""Prints the nearest tracked person."""

import contextlib
import math

import rclpy
from rclpy.executors import ExternalShutdownException

from pedbayes_ros.msg import DetectionArray


def on_people(message):
    if message.status != DetectionArray.OK:
        print("blind or uncalibrated: an empty list does not mean that the way is free", flush=True)
        return
    ranges = [(math.hypot(p.position.x, p.position.z), p.id) for p in message.detections if p.has_position]
    print("nearest: {:.1f} m, id {}".format(*min(ranges)) if ranges else "nobody", flush=True)


rclpy.init()
node = rclpy.create_node("nearest_person")
node.create_subscription(DetectionArray, "pedestrians/tracked", on_people, 10)
with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
