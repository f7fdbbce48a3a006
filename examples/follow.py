"""Follows the target by cmd_vel, for a robot that has no Nav2 and a camera that looks ahead.

It stops for people, and knows nothing of walls or stairs. Choose the target with the service pedestrians/follow.
"""

import contextlib
import math

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.time import Time
from sensor_msgs.msg import PointCloud2

DISTANCE_M, STOP_M = 2.5, 1.5
FASTEST_M_S, FASTEST_RAD_S, SEARCH_RAD_S = 1.0, 0.5, 0.4
STALE_S, SEARCH_S = 0.5, 5.0
ASIDE_RAD = 0.3  # a target who was lost further out than this has left the picture


class Follower(Node):
    def __init__(self):
        super().__init__("follower")
        self._tf = None
        with contextlib.suppress(ImportError):
            import tf2_ros

            self._tf = tf2_ros.TransformListener(tf2_ros.Buffer(), self)
        self._target, self._bearing = None, 0.0
        self._commands = None
        self._watchdog = self.create_timer(STALE_S, lambda: self._drive(Twist()))  # no cloud, no free way
        self.create_subscription(PoseStamped, "pedestrians/target", self._on_target, 1)
        self.create_subscription(PointCloud2, "pedestrians/obstacles", self._on_cloud, 1)

    def _drive(self, command):
        """A robot takes Twist up to Jazzy, and TwistStamped from Kilted on. Its subscription tells which."""
        if self._commands is None:
            kinds = {one.topic_type for one in self.get_subscriptions_info_by_topic(self.resolve_topic_name("cmd_vel"))}
            if not kinds:
                return
            kind = TwistStamped if "geometry_msgs/msg/TwistStamped" in kinds else Twist
            self._commands = self.create_publisher(kind, "cmd_vel", 1)
        if self._commands.msg_type is TwistStamped:
            command = TwistStamped(twist=command)
            command.header.stamp, command.header.frame_id = self.get_clock().now().to_msg(), "base_link"
        self._commands.publish(command)

    def _on_target(self, message):
        self._target = message

    def _on_cloud(self, cloud):
        self._watchdog.reset()
        command = Twist()
        age_s = seconds(cloud) - seconds(self._target) if self._target else math.inf
        if abs(age_s) < STALE_S and (place := self._in_camera(self._target, cloud.header.frame_id)):
            right, ahead = place
            self._bearing = math.atan2(-right, ahead)
            command.angular.z = float(np.clip(1.5 * self._bearing, -FASTEST_RAD_S, FASTEST_RAD_S))
            command.linear.x = float(np.clip(math.hypot(right, ahead) - DISTANCE_M, 0, FASTEST_M_S))
        elif abs(age_s) < SEARCH_S and abs(self._bearing) > ASIDE_RAD:
            command.angular.z = math.copysign(SEARCH_RAD_S, self._bearing)
        points = np.frombuffer(cloud.data, "<f4").reshape(-1, 3)
        if (np.hypot(points[:, 0], points[:, 2]) < STOP_M).any():
            command.linear.x = 0.0
        self._drive(command)

    def _in_camera(self, target, camera):
        """To the right of the optical frame, and ahead of it. Without tf, the target comes in that frame."""
        point = target.pose.position
        if target.header.frame_id == camera:
            return point.x, point.z
        if not (self._tf and self._tf.buffer.can_transform(camera, target.header.frame_id, Time())):
            return None
        transform = self._tf.buffer.lookup_transform(camera, target.header.frame_id, Time()).transform
        turn, shift, vector = transform.rotation, transform.translation, np.array([point.x, point.y, point.z])
        axis = np.array([turn.x, turn.y, turn.z])
        x, _, z = vector + 2 * np.cross(axis, np.cross(axis, vector) + turn.w * vector)
        return x + shift.x, z + shift.z


def seconds(message):
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Follower())
