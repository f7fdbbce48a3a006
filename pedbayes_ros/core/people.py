"""What a robot wants to know of the people around it."""

from dataclasses import dataclass, fields, replace

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene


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

    @classmethod
    def nobody(cls, scene: Scene) -> "People":
        ids, numbers, vectors, matrices = np.zeros(0, np.uint64), np.zeros(0), np.zeros((0, 3)), np.zeros((0, 3, 3))
        motion = vectors, matrices, vectors, matrices
        return cls(scene, np.zeros((0, 4)), ids, numbers, *motion, numbers, numbers, numbers > 0, numbers)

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
        )

    def __len__(self) -> int:
        return len(self.id)

    def __getitem__(self, rows: Array) -> "People":
        return replace(self, **{column.name: getattr(self, column.name)[rows] for column in fields(self)[1:]})
