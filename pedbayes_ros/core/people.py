"""What a robot wants to know of the people around it."""

from dataclasses import dataclass, field, fields, replace

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene

RADIUS_M = 0.3  # of somebody who stands
RING_POINTS = 24
RING_HEIGHT_M = 0.3  # in the middle of the 0.05 to 0.5 m that Nav2's collision monitor counts by default
_ANGLES = np.linspace(0, 2 * np.pi, RING_POINTS, endpoint=False)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True, eq=False)
class People:
    """A row for each person. Vectors are in the upright frame's optical axes; `scene.to_world` leads on from there."""

    scene: Scene
    boxes: Array  # where they are in the frame, or would be
    id: Array  # 0 until one is given
    probability: Array
    position: Array  # (N, 3) the ground point under them
    position_covariance: Array
    velocity: Array  # (N, 3) over the ground
    velocity_covariance: Array
    height_m: Array  # 0 if unknown
    radius_m: Array
    is_moving: Array
    seconds_since_seen: Array
    is_held: Array  # near, and not seen
    unseen: Array = field(default_factory=lambda: np.zeros((0, 3)))  # no rows: points at which somebody else may be

    @classmethod
    def nobody(cls, scene: Scene) -> "People":
        ids, numbers, vectors, matrices = np.zeros(0, np.uint64), np.zeros(0), np.zeros((0, 3)), np.zeros((0, 3, 3))
        motion = vectors, matrices, vectors, matrices
        return cls(scene, np.zeros((0, 4)), ids, numbers, *motion, numbers, numbers, numbers > 0, numbers, numbers > 0)

    @classmethod
    def among(cls, tracked: Detections) -> "People":
        """Those who have a position, as far as `tracked` tells of them. Their velocities are against the camera."""
        rows = tracked[np.isfinite(tracked.position).all(axis=1)]
        velocity, unknown = np.nan_to_num(rows.velocity), np.zeros(len(rows))
        return cls(
            scene=rows.scene,
            boxes=rows.boxes,
            id=rows.id,
            probability=rows.probability,
            position=rows.position,
            position_covariance=rows.position_covariance,
            velocity=velocity,
            velocity_covariance=rows.velocity_covariance,
            height_m=unknown,
            radius_m=unknown,
            is_moving=velocity.any(axis=1),
            seconds_since_seen=rows.seconds_since_seen,
            is_held=unknown > 0,
        )

    def __len__(self) -> int:
        return len(self.id)

    def __getitem__(self, rows: Array) -> "People":
        return replace(self, **{column.name: getattr(self, column.name)[rows] for column in fields(self)[1:-1]})


def rings(people: People) -> Array:
    """Points (N, RING_POINTS, 3) of a ring around each person."""
    axes = people.scene.ground.level_axes
    return people.position[:, None] + people.radius_m[:, None, None] * (CIRCLE @ axes[:2]) + RING_HEIGHT_M * axes[2]
