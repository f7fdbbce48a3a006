"""How large each person is, and so how far away. The picture alone cannot tell a child from an adult further off.

Enlarging a state about the camera, by a factor f, changes no angle. Three cues weigh each f:

    p(f)  ~  p(their height is f h)  *  p(their feet are on the ground | f)  *  p(the depth camera's reading | f r)

Each cue is a mixture, since it may not apply: a child, somebody on a step, depth that is not on the person. So a sharp
measurement beats the prior of a typical height. The median of p(f) places them. Its tenth percentile is much nearer
only if a second hypothesis keeps that much probability.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from pedbayes_ros import _kernels
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.scene import GroundSource, Scene
from pedbayes_ros.scene.body import BODY_HEIGHT_M, BODY_SIGMA, CROWD_SIGMA
from pedbayes_ros.scene.measurement import Measurements
from pedbayes_ros.scene.state import DIMENSIONS, HEIGHT, POSITION, VELOCITY, LinesOfSight, States

CHILDREN, CHILD_HEIGHT_M, CHILD_SIGMA = 0.06, 1.15, 0.25
OFF_THE_GROUND, STEP_M = 0.01, 0.4
STANCE_M = 0.08  # between the box's edges and the point under the person
DEPTH_SIGMA, BACKGROUND_READ = 0.03, 0.02  # as a share of the range; how often the reading is of what lies behind them
LOG_FACTORS, LOG_STEP = np.linspace(-2, 1, 120, retstep=True)  # none is 0, where rounding would cut the children
POSSIBLE = 0.1  # the probability of a hypothesis that is still open
PERCENTILES, PERCENTILE_SIGMAS = (POSSIBLE, 0.5, 1 - POSSIBLE), -ndtri(POSSIBLE)


@dataclass(frozen=True, eq=False)
class Scale:
    """Of each state."""

    log_factor: Array
    variance: Array  # of that
    nearest_share: Array  # of the range that the factor gives


def scale_of(mean: Array, measured: Measurements, scene: Scene) -> Scale:
    """A row's error lasts from frame to frame, so the cues have the variances of one frame, and not the filter's."""
    range_m = LinesOfSight.to(mean[:, POSITION], scene).range_m[:, None]
    head_variance, feet_variance = measured.row_variances.T[..., None] * range_m**2
    density = _by_height(mean[:, HEIGHT, None], head_variance + feet_variance, scene)
    if scene.ground.source != GroundSource.UNKNOWN:
        density *= _by_ground(mean[:, POSITION], feet_variance, range_m, scene)
    if (has_depth := measured.depth_range_m > 0).any():
        density[has_depth] *= _by_depth(np.log(range_m[has_depth] / measured.depth_range_m[has_depth, None]))

    low, median, high = LOG_FACTORS[0] + LOG_STEP * (_kernels.percentiles(density, PERCENTILES) - 0.5)
    return Scale(median, ((high - low) / 2 / PERCENTILE_SIGMAS) ** 2, np.exp(low - median))


def _by_height(height_m: Array, variance: Array, scene: Scene) -> Array:
    """Where the mount gives the ground a scale of its own, the crowd's mean height is one more error of a body's."""
    height_m = np.maximum(height_m, STANCE_M)
    log_height = np.log(height_m) + LOG_FACTORS
    variance = variance / height_m**2 + (scene.ground.source == GroundSource.MOUNT) * CROWD_SIGMA**2
    adult = _normal(log_height - np.log(BODY_HEIGHT_M), variance + BODY_SIGMA**2)
    child = _normal(log_height - np.log(CHILD_HEIGHT_M), variance + CHILD_SIGMA**2)
    return (1 - CHILDREN) * adult + CHILDREN * child * (log_height < np.log(BODY_HEIGHT_M))


def _by_ground(positions: Array, feet_variance: Array, range_m: Array, scene: Scene) -> Array:
    """Feet at p are on the ground if plane . p = 1 / f."""
    ground, inverse = scene.ground, np.exp(-LOG_FACTORS)
    reading, variance = (column[:, None] for column in ground.inverse_depths(scene.pose.own.from_parent(positions)))
    variance = variance + feet_variance / ground.camera_height_m**2 + (STANCE_M / range_m) ** 2
    on_a_step = _normal(reading - inverse, variance + (inverse * STEP_M / ground.camera_height_m) ** 2)
    return (1 - OFF_THE_GROUND) * _normal(reading - inverse, variance) + OFF_THE_GROUND * on_a_step


def _by_depth(log_excess: Array) -> Array:
    """The reading may be of the background, but nobody who is seen stands behind it."""
    log_excess = log_excess + LOG_FACTORS
    return _normal(log_excess, np.array(DEPTH_SIGMA**2)) + BACKGROUND_READ * (log_excess < 0)


def _normal(error: Array, variance: Array) -> Array:
    return np.exp(error**2 * (-0.5 / variance), dtype=np.float32) / np.sqrt(2 * np.pi * variance)


def rescaled(states: States, factors: Array, scene: Scene) -> States:
    """Enlarged about the camera. That changes nothing in the picture, now or later, so it never reads as motion."""
    camera = np.zeros(DIMENSIONS)
    camera[POSITION], camera[VELOCITY] = scene.pose.own.position, scene.pose.velocity
    return States(
        camera + factors[..., None] * (states.mean - camera), factors[..., None, None] ** 2 * states.covariance
    )


def in_camera(states: States, scale_variance: Array, scene: Scene) -> tuple[Array, Array]:
    """Positions in the upright frame's axes, and their covariances with the scale's share."""
    own, ground, crowd_variance = scene.pose.own, scene.ground, CROWD_SIGMA**2
    if ground.source == GroundSource.MOUNT:  # only as far as the ground's height is open has the crowd set it
        height_variance = float(ground.plane @ ground.covariance @ ground.plane) * ground.camera_height_m**4
        crowd_variance = min(height_variance, crowd_variance)
    scale_variance = scale_variance + crowd_variance
    positions = own.from_parent(states.mean[:, POSITION])
    level = scene.ground.level_axes[:2]
    covariance = own.rotation.T @ states.covariance[:, POSITION, POSITION] @ own.rotation
    covariance += STANCE_M**2 * level.T @ level
    return positions, covariance + scale_variance[:, None, None] * positions[:, :, None] * positions[:, None, :]
