"""People as shapes on the ground, in the upright frame's axes: rings for Nav2, and ellipses for RViz."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.people import CIRCLE, People, rings

CHI2_95 = 5.99


def obstacles(people: People) -> Array:
    """Points (N, 3) that a robot must keep away from."""
    return np.vstack([*rings(people), people.unseen])


def paths(people: People, foresight_s: float) -> Array:
    """Points (N, 3) of each ring, and of its copies along the way that they will walk, a radius apart."""
    ways = people.velocity * people.is_moving[:, None] * foresight_s
    counts = np.ceil(np.linalg.norm(ways, axis=1) / people.radius_m).astype(int) + 1
    copies = (
        ring + np.linspace(0 * way, way, count)[:, None]
        for ring, way, count in zip(rings(people), ways, counts, strict=True)
    )
    return np.vstack([people.unseen[:0], *map(np.vstack, copies)])


def ellipses(people: People) -> Array:
    """Points (N, points, 3) around the ground on which each person stands with a probability of 95%."""
    axes = people.scene.ground.level_axes[:2]
    roots = np.linalg.cholesky(CHI2_95 * axes @ people.position_covariance @ axes.T + 1e-9 * np.eye(2))
    return people.position[:, None] + CIRCLE @ roots.transpose(0, 2, 1) @ axes
