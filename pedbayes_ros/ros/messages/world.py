"""The camera's pose, the people and the target as messages."""

from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from pedbayes_ros import msg
from pedbayes_ros.core.arrays import TINY, Array
from pedbayes_ros.core.people import People
from pedbayes_ros.core.pose import CameraPose, Pose, PoseSource, vector_of
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.output.records import people_records


def world_header(scene: Scene, header: Header) -> Header:
    return Header(stamp=header.stamp, frame_id=scene.pose.world_frame or header.frame_id)


def pose_message(pose: CameraPose, header: Header) -> Any:
    message = msg.CameraPose(header=header, source=int(pose.source), is_body_frame=pose.is_body_frame)
    message.rotation, message.position = pose.own.rotation.ravel(), pose.own.position
    message.velocity, message.angular_velocity = pose.velocity, pose.angular_velocity
    for name in ("speed_sigma", "turn_variance", "shift_variance"):
        setattr(message, name, float(getattr(pose, name)))
    if pose.in_world:
        message.world_frame = pose.world_frame
        message.world_rotation, message.world_position = pose.in_world.rotation.ravel(), pose.in_world.position
    return message


def pose_from_message(message: Any) -> CameraPose:
    in_world = Pose(message.world_rotation.reshape(3, 3), message.world_position)
    return CameraPose(
        own=Pose(message.rotation.reshape(3, 3), message.position),
        velocity=message.velocity,
        angular_velocity=message.angular_velocity,
        speed_sigma=message.speed_sigma,
        turn_variance=message.turn_variance,
        shift_variance=message.shift_variance,
        source=PoseSource(message.source),
        in_world=in_world if message.world_frame else None,
        world_frame=message.world_frame,
        is_body_frame=message.is_body_frame,
    )


def people_message(people: People, header: Header) -> Any:
    message = msg.People(header=world_header(people.scene, header), status=int(people.scene.status))
    for record in people_records(people):
        person = msg.Person()
        del record["posture"]  # the fields of a released message never change
        for name in ("position", "velocity"):
            vector = getattr(person, name)
            vector.x, vector.y, vector.z = record.pop(name)
            setattr(person, f"{name}_covariance", np.array(record.pop(f"{name}_covariance")))
        for name, value in record.items():
            setattr(person, name, value)
        message.people.append(person)
    return message


def target_message(target: People, header: Header) -> PoseStamped:
    """Of its one person. Which way they face is not known, so the pose faces away from the camera, with z up."""
    message = PoseStamped(header=world_header(target.scene, header))
    fill_pose(message.pose.position, message.pose.orientation, target.position[0], target.position[0], target.scene)
    return message


def fill_pose(point: Any, quaternion: Any, place: Array, forward: Array, scene: Scene) -> None:
    """In the world frame, with x level and along `forward`, and z up."""
    up = -scene.ground.down
    left = np.cross(up, forward)
    left /= np.linalg.norm(left) + TINY
    turn = vector_of(scene.to_world.rotation @ np.column_stack([np.cross(left, up), left, up]))
    angle = np.linalg.norm(turn)
    point.x, point.y, point.z = scene.to_world.to_parent(place).tolist()
    quaternion.x, quaternion.y, quaternion.z = (turn * np.sinc(angle / 2 / np.pi) / 2).tolist()
    quaternion.w = float(np.cos(angle / 2))
