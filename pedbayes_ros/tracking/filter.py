"""One filter a person: an extended Kalman filter with two interacting modes, standing and walking (IMM).

All functions take many people at once. docs/method.md derives the equations.
"""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros import _kernels
from pedbayes_ros.core.arrays import AXES, TINY, Array
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.core.table import Table
from pedbayes_ros.scene.measurement import Measurements
from pedbayes_ros.scene.state import DIMENSIONS, MOTION, POSITION, VELOCITY, WIDTH, LinesOfSight, States, expected

STANDING, WALKING = range(2)
SWITCHES_PER_S = 0.05  # between the two
# Standard deviations of a walker's velocity along each level axis: of anybody's, and of one who has just set off.
SPEED_SIGMA_M_S, START_SIGMA_M_S = 1.1, 0.9
SPEED_MEMORY_S = 30.0
CLIMB_SIGMA = 0.08  # of a walker's rise against their way
# Random walks, as standard deviations in the square root of a second.
SWAY_M = np.array([0.04, 0.07])  # in each mode
SHAKE_RAD = 0.004  # of the camera, beyond what its pose states
BOX_DRIFT = 0.013  # of a box's size against the body's, which reads as range
WIDTH_DRIFT_M = 0.03
OUTLIER_SIGMAS = 2.0  # a measurement that is further off counts for less: boxes jump more often than a Gaussian says


@dataclass(frozen=True, eq=False)
class Beliefs(Table):
    modes: States  # (N, 2)
    weights: Array  # (N, 2) the modes' probabilities

    def merged(self) -> States:
        return self.mixed(self.weights[:, None])[:, 0]

    def mixed(self, weights: Array) -> States:
        """The Gaussians (N, K) that have the means and covariances of those mixtures (N, K, 2) of the modes."""
        return States(*_kernels.mixtures(self.modes.mean, self.modes.covariance, weights))


def started(first: States, scene: Scene) -> Beliefs:
    """Somebody new is as likely to stand as to walk."""
    mean, covariance = first.mean[:, None].repeat(2, axis=1), first.covariance[:, None].repeat(2, axis=1)
    covariance[:, WALKING, VELOCITY, VELOCITY] = (SPEED_SIGMA_M_S**2 + scene.pose.speed_sigma**2) * _level(scene)
    return Beliefs(States(mean, covariance), np.full((len(mean), 2), 0.5))


def predicted(beliefs: Beliefs, scene: Scene, earlier: Scene) -> Beliefs:
    """x = F x, and P = F P F' + Q, in each mode, once the modes have been mixed.

    A walker's velocity is an Ornstein-Uhlenbeck process: it fades, while its variance grows to that of anybody's.
    """
    elapsed_s, level = scene.time_s - earlier.time_s, _level(scene)
    switch = (1 - np.exp(-2 * SWITCHES_PER_S * elapsed_s)) / 2
    flows = beliefs.weights[:, None] * np.array([[1 - switch, switch], [switch, 1 - switch]])  # (N, to, from)
    weights = flows.sum(axis=2)
    origins = flows / weights[..., None]
    mixed = beliefs.mixed(origins)
    has_set_off = origins[:, WALKING, STANDING, None, None]
    mixed.covariance[:, WALKING, VELOCITY, VELOCITY] += has_set_off * START_SIGMA_M_S**2 * level

    kept: float = np.exp(-elapsed_s / SPEED_MEMORY_S)
    travel_s = SPEED_MEMORY_S * (1 - kept)
    transition, walk_noise = np.array([np.eye(DIMENSIONS)] * 2), np.zeros((2, DIMENSIONS, DIMENSIONS))
    transition[STANDING, VELOCITY] = 0
    transition[WALKING, MOTION, VELOCITY] = _blocks([[travel_s], [kept]], np.eye(AXES))
    integrated = [[travel_s**2 / 3, travel_s / 2], [travel_s / 2, 1]]
    walk_noise[WALKING, MOTION, MOTION] = _blocks(integrated, SPEED_SIGMA_M_S**2 * (1 - kept**2) * level)

    mean = np.einsum("mij,nmj->nmi", transition, mixed.mean)
    covariance = transition @ mixed.covariance @ transition.transpose(0, 2, 1) + walk_noise
    covariance[..., POSITION, POSITION] += _position_noise(mean[..., POSITION], scene, earlier)
    covariance[..., WIDTH, WIDTH] += WIDTH_DRIFT_M**2 * elapsed_s
    return Beliefs(States(mean, covariance), weights)


def innovations(measured: Array, expected: Array) -> Array:
    """Angles wrap around. Sizes never differ by as much."""
    return (measured - expected + np.pi) % (2 * np.pi) - np.pi


def corrected(beliefs: Beliefs, measured: Measurements, scene: Scene) -> Beliefs:
    """Each by their own measurement: S = H P H' + R, K = P H' / S, x += K v, and P -= K H P.

    The modes' weights follow the likelihood of the innovation v.
    """
    modes, merged = beliefs.modes, beliefs.merged().mean
    centre, jacobian = expected(merged, scene)
    innovation, variances = innovations(measured.values, centre), measured.variances
    jacobian = jacobian[:, None]
    innovation = innovation[:, None] - np.einsum("nmij,nmj->nmi", jacobian, modes.mean - merged[:, None])

    cross = modes.covariance @ jacobian.swapaxes(-1, -2)
    projected = jacobian @ cross
    innovation_variances = np.diagonal(projected, axis1=2, axis2=3) + variances[:, None]
    squared_sigmas_off = (innovation**2 / innovation_variances).min(axis=1)  # in the mode that fits better
    variances = variances * np.maximum(squared_sigmas_off / OUTLIER_SIGMAS**2, 1)
    innovation_covariance = projected + (variances[..., None] * np.eye(len(innovation.T)))[:, None]
    chi2, log_volume, information = _kernels.gaussian_fit(innovation, innovation_covariance)
    gain = cross @ information
    mean = modes.mean + np.einsum("nmij,nmj->nmi", gain, innovation)
    covariance = modes.covariance - gain @ cross.swapaxes(-1, -2)

    cost = chi2 + log_volume
    weights = beliefs.weights * np.exp((cost.min(axis=1, keepdims=True) - cost) / 2) + TINY
    symmetric = (covariance + covariance.swapaxes(-1, -2)) / 2
    return Beliefs(States(mean, symmetric), weights / weights.sum(axis=1, keepdims=True))


def _blocks(factors: list[list[float]], block: Array) -> Array:
    """`np.kron`, in a tenth of the time."""
    return np.multiply.outer(factors, block).swapaxes(1, 2).reshape(len(factors) * AXES, -1)


def _level(scene: Scene) -> Array:
    """The covariance of a unit velocity along the ground, whose own tilt may be uncertain."""
    up, ground = scene.level_axes[2], scene.ground
    tilt_variance = min(ground.covariance[2, 2] * ground.camera_height_m**2, 0.1)
    return np.eye(AXES) - (1 - CLIMB_SIGMA**2 - tilt_variance) * np.outer(up, up)


def _position_noise(positions: Array, scene: Scene, earlier: Scene) -> Array:
    """An error of the camera's pose moves everybody, as far as the filter can tell."""
    elapsed_s, pose = scene.time_s - earlier.time_s, scene.pose
    offsets = LinesOfSight.to(positions, scene).offsets
    along = offsets[..., :, None] * offsets[..., None, :]
    across = np.trace(along, axis1=-2, axis2=-1)[..., None, None] * np.eye(AXES) - along
    turn_variance = pose.turn_variance - earlier.pose.turn_variance + SHAKE_RAD**2 * elapsed_s
    shift_variance = pose.shift_variance - earlier.pose.shift_variance + SWAY_M[:, None, None] ** 2 * elapsed_s
    return turn_variance * across + BOX_DRIFT**2 * elapsed_s * along + shift_variance * _level(scene)
