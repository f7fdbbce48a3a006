"""People as shapes on the ground, in the camera's own optical axes: rings for Nav2, and ellipses for RViz."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import clip, iou
from pedbayes_ros.core.detections import Detections

RING_RADIUS_M, RING_POINTS = 0.3, 24
RING_HEIGHT_M = 0.3  # in the middle of the 0.05 to 0.5 m that Nav2's collision monitor counts by default
CHI2_95 = 5.99
SAME_IOU = 0.5
_ANGLES = np.linspace(0, 2 * np.pi, RING_POINTS, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def everybody(validated: Detections, tracked: Detections) -> Detections:
    """All who are validated, with an id or not, and those whom only the tracker still holds."""
    size = tracked.scene.view.size
    is_validated = (iou(clip(tracked.boxes, size), clip(validated.boxes, size)) > SAME_IOU).any(axis=1)
    return validated.followed_by(tracked[~is_validated | (tracked.seconds_since_seen > 0)])


def placed(people: Detections) -> Detections:
    return people[np.isfinite(people.position).all(axis=1)]


def rings(people: Detections) -> Array:
    """Points (N, 3) of a ring around each person who has a position."""
    down = people.scene.ground.down
    ring = RING_RADIUS_M * _CIRCLE @ _level_axes(down) - RING_HEIGHT_M * down
    return (placed(people).position[:, None] + ring).reshape(-1, 3) @ people.scene.view.axes


def ellipses(people: Detections) -> Array:
    """Points (N, RING_POINTS, 3) around the ground on which each placed person stands with a probability of 95%."""
    people, axes = placed(people), _level_axes(people.scene.ground.down)
    roots = np.linalg.cholesky(CHI2_95 * axes @ people.position_covariance @ axes.T + 1e-9 * np.eye(2))
    return (people.position[:, None] + _CIRCLE @ roots.transpose(0, 2, 1) @ axes) @ people.scene.view.axes


def _level_axes(down: Array) -> Array:
    forward = np.array([0, -down[2], down[1]]) / np.hypot(down[1], down[2])
    return np.array([np.cross(down, forward), forward])
