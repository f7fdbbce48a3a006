"""What a robot wants to know of the people around it."""

from dataclasses import dataclass, fields, replace

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.scene import Scene


@dataclass(frozen=True, eq=False)
class People:
    """A row for each person. Vectors are in the upright frame's optical axes; `scene.to_world` leads on from there."""

    scene: Scene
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
        return cls(scene, ids, numbers, vectors, matrices, vectors, matrices, numbers, numbers, numbers > 0, numbers)

    def __len__(self) -> int:
        return len(self.id)

    def __getitem__(self, rows: Array) -> "People":
        return replace(self, **{column.name: getattr(self, column.name)[rows] for column in fields(self)[1:]})
