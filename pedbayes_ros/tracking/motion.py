"""How people move in the picture. The axes are a box's middle column and row, and the log of its height."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around, centres
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.tracking import kalman
from pedbayes_ros.tracking.kalman import RATE, RATE_VARIANCE, VALUE, VARIANCE

# Standard deviations, in body heights.
BOX_SPREAD = np.array([0.042, 0.03, 0.048])
SPEED_SPREAD = np.array([0.45, 0.08, 0.1])  # a second
JITTER = np.array([0.04, 0.04, 0.025])  # in the square root of a second: gait, and what is left of the camera's shake
LOST_SPREAD = np.array([0.1, 0.1, 0.15])  # the last boxes before a loss are often on a part of the person
STRANGER_SPREAD = np.array([2.5, 0.5, 0.5])
SPEED_MEMORY_S = 10.0


def observed(people: Detections) -> tuple[Array, Array]:
    """Each box on the three axes, and the variances of that. A doubtful or cut box is a rough one."""
    values = np.column_stack([centres(people.boxes), np.log(people.boxes[:, 3])])
    roughness = (1 + people.truncated) / np.maximum(people.probability, 0.25)
    return values, _variances(values, BOX_SPREAD) * roughness[:, None]


def started(values: Array, variances: Array) -> Array:
    return kalman.started(values, variances, _variances(values, SPEED_SPREAD))


def predicted(states: Array, scene: Scene, earlier: Scene) -> Array:
    """People's own motion, and on top of it the camera's."""
    elapsed_s, values = scene.time_s - earlier.time_s, states[..., VALUE]
    states = kalman.predicted(states, elapsed_s, _variances(values, SPEED_SPREAD), SPEED_MEMORY_S)
    states[..., VARIANCE] += _variances(values, JITTER) * elapsed_s
    states[:, :2, VALUE] = scene.follow_camera(states[:, :2, VALUE], earlier.motion)
    states[:, 2, VALUE] = np.clip(states[:, 2, VALUE] + (scene.motion - earlier.motion)[2], 1, 10)
    return states


def log_ratios(states: Array, values: Array, variances: Array) -> Array:
    """For each state and each box: the box is that person's, against it is a stranger's."""
    misses = values - states[:, None, :, VALUE]
    return kalman.log_ratio(misses, states[:, None, :, VARIANCE] + variances, _variances(values, STRANGER_SPREAD))


def continuation_log_ratios(lost: Array, young: Array) -> Array:
    """The same for each lost person and each young track, whose speed counts too."""
    values = young[..., VALUE]
    misses, doubt = (
        young[..., RATE] - lost[:, None, :, RATE],
        young[..., RATE_VARIANCE] + lost[:, None, :, RATE_VARIANCE],
    )
    by_speed = kalman.log_ratio(misses[..., :1], doubt[..., :1], 2 * _variances(values, SPEED_SPREAD)[:, :1])
    return log_ratios(lost, values, young[..., VARIANCE] + _variances(values, LOST_SPREAD)) + by_speed


def boxes_of(states: Array, aspects: Array) -> Array:
    heights = np.exp(states[:, 2, VALUE])
    return around(states[:, :2, VALUE], np.column_stack([aspects * heights, heights]))


def _variances(values: Array, spreads: Array) -> Array:
    return (spreads * np.exp(values[:, 2:] * (1, 1, 0))) ** 2
