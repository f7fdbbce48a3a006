"""What a robot wants to know of the people around it."""

from dataclasses import dataclass, field

import numpy as np

from pedbayes_ros.core.arrays import AXES, Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.core.table import Table, column

POSTURES = ("standing", "sitting", "lying")
RADIUS_M = 0.3  # of somebody who stands
RING_POINTS = 24
RING_HEIGHT_M = 0.3  # in the middle of the 0.05 to 0.5 m that Nav2's collision monitor counts by default
_ANGLES = np.linspace(0, 2 * np.pi, RING_POINTS, endpoint=False)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True, eq=False)
class People(Table):
    """A row for each person. Vectors are in the upright frame's optical axes; `scene.to_world` leads on from there."""

    SHARED = ("scene", "unseen")

    scene: Scene
    boxes: Array = column(4)  # where they are in the frame, or would be
    id: Array = column(fill=np.uint64(0))  # 0 until one is given
    probability: Array = column()
    position: Array = column(AXES)  # the ground point under them
    position_covariance: Array = column(AXES, AXES)
    velocity: Array = column(AXES)  # over the ground
    velocity_covariance: Array = column(AXES, AXES)
    height_m: Array = column()  # 0 if unknown
    radius_m: Array = column()
    is_moving: Array = column(fill=False)
    seconds_since_seen: Array = column()
    posture: Array = column(fill="unknown")  # or one of POSTURES
    lag_m: Array = column()  # of their ring behind an estimate that recedes. Else a robot would creep after its jitter
    is_held: Array = column(fill=False)  # near, and not seen
    unseen: Array = field(default_factory=lambda: np.zeros((0, AXES)))  # points at which somebody else may be

    @classmethod
    def nobody(cls, scene: Scene) -> "People":
        return cls.blank(0, scene=scene)

    @classmethod
    def among(cls, tracked: Detections) -> "People":
        """Those who have a position, as far as `tracked` tells of them. Their velocities are against the camera."""
        rows = tracked[np.isfinite(tracked.position).all(axis=1)]
        known = {name: own for name, own in vars(rows).items() if name in cls.__annotations__}
        velocity = np.nan_to_num(rows.velocity)
        return cls.blank(len(rows), **known).replace(velocity=velocity, is_moving=velocity.any(axis=1))


def rings(people: People) -> Array:
    """Points (N, RING_POINTS, 3) of a ring around each person."""
    axes = people.scene.ground.level_axes
    away = people.position @ axes[:2].T @ axes[:2]
    centres = people.position - away * (people.lag_m / np.maximum(np.linalg.norm(away, axis=1), RADIUS_M))[:, None]
    return centres[:, None] + people.radius_m[:, None, None] * (CIRCLE @ axes[:2]) + RING_HEIGHT_M * axes[2]
