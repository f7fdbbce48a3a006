"""People as shapes on the ground, in the upright frame's axes: rings for Nav2, and ellipses for RViz."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.people import People

RING_POINTS = 24
RING_HEIGHT_M = 0.3  # in the middle of the 0.05 to 0.5 m that Nav2's collision monitor counts by default
CHI2_95 = 5.99
_ANGLES = np.linspace(0, 2 * np.pi, RING_POINTS, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def rings(people: People) -> Array:
    """Points (N, RING_POINTS, 3) of a ring around each person."""
    axes = people.scene.ground.level_axes
    return people.position[:, None] + people.radius_m[:, None, None] * (_CIRCLE @ axes[:2]) + RING_HEIGHT_M * axes[2]


def ellipses(people: People) -> Array:
    """Points (N, RING_POINTS, 3) around the ground on which each person stands with a probability of 95%."""
    axes = people.scene.ground.level_axes[:2]
    roots = np.linalg.cholesky(CHI2_95 * axes @ people.position_covariance @ axes.T + 1e-9 * np.eye(2))
    return people.position[:, None] + _CIRCLE @ roots.transpose(0, 2, 1) @ axes
