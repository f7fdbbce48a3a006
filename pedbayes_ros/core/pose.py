"""Where the camera is."""

from dataclasses import dataclass, field
from enum import IntEnum

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array

OPTICAL_IN_BODY = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]], float)  # REP-103's two kinds of axes


def rotation_of(vector: Array) -> Array:
    """The matrix of a turn about `vector`, by its length in radians."""
    return cv2.Rodrigues(np.asarray(vector, float))[0]


def crossing(vector: Array) -> Array:
    """The matrix that takes the cross product of `vector` with another."""
    x, y, z = vector.tolist()
    return np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])


def vector_of(rotation: Array) -> Array:
    return cv2.Rodrigues(np.ascontiguousarray(rotation))[0].ravel()


@dataclass(frozen=True, eq=False)
class Pose:
    """One frame in another: its axes, as columns, and its origin."""

    rotation: Array = field(default_factory=lambda: np.eye(3))
    position: Array = field(default_factory=lambda: np.zeros(3))

    @classmethod
    def of_quaternion(cls, xyzw: Array, position: Array) -> "Pose":
        unit = xyzw / np.linalg.norm(xyzw)
        cross = crossing(unit[:-1])
        return cls(np.eye(3) + 2 * unit[-1] * cross + 2 * cross @ cross, position)

    def __matmul__(self, other: "Pose") -> "Pose":
        return Pose(self.rotation @ other.rotation, self.to_parent(other.position))

    def inverse(self) -> "Pose":
        return Pose(self.rotation.T, -self.position @ self.rotation)

    def to_parent(self, points: Array) -> Array:
        return points @ self.rotation.T + self.position

    def from_parent(self, points: Array) -> Array:
        return (points - self.position) @ self.rotation

    def towards(self, other: "Pose", share: float) -> "Pose":
        """That share of the way to `other`. Above 1, it goes on beyond it."""
        step = self.inverse() @ other
        return self @ Pose(rotation_of(share * vector_of(step.rotation)), share * step.position)


@dataclass(frozen=True, eq=False)
class Placement:
    """What tf says of the camera's optical frame at one stamp."""

    in_world: Pose | None = None
    on_base: Pose | None = None
    world_frame: str = "odom"
    camera_frame: str = ""  # as the image names it
    base_is_footprint: bool = False  # else it may stand above the floor
    is_body_frame: bool = False  # the image's frame id names a frame with x forward and z up
    late_s: float = 0.0  # how far `in_world` is extrapolated
    problem: str = ""  # why `in_world` is missing
    base_problem: str = ""  # why `on_base` is, where tf knows the camera


class PoseSource(IntEnum):
    UNKNOWN = 0
    FLOW = 1
    TF = 2


@dataclass(frozen=True, eq=False)
class CameraPose:
    """The upright frame's optical axes in the epoch's own world, which never jumps, whatever tf does."""

    own: Pose = field(default_factory=Pose)
    velocity: Array = field(default_factory=lambda: np.zeros(3))
    angular_velocity: Array = field(default_factory=lambda: np.zeros(3))
    speed_sigma: float = 0.0  # m/s
    # Variances of the turns and of the shifts, summed over the epoch, so that a reader may skip frames.
    turn_variance: float = 0.0
    shift_variance: float = 0.0
    source: PoseSource = PoseSource.UNKNOWN  # of the last step
    in_world: Pose | None = None  # the same axes in `world_frame`, while tf knows them
    world_frame: str = ""
    is_body_frame: bool = False
