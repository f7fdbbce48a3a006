"""How large each person is, and so how far away. The picture alone cannot tell a child from an adult further off.

A state's lengths are u times the true ones, and four rulers each measure u:

    height = u * a typical height    bulk = u * the same    plane . feet = u    range = u * the depth camera's range

Generalised least squares fuses them, under each of three accounts of the person. The likeliest account holds.
"""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.scene import GroundSource, Scene
from pedbayes_ros.scene.body import BODY_HEIGHT_M, BODY_SIGMA, BULK_SIGMA, CROWD_SIGMA
from pedbayes_ros.scene.outline import RANGE, UNMEASURED, Outlines
from pedbayes_ros.scene.state import BULK, DIMENSIONS, HEIGHT, POSITION, VELOCITY, LinesOfSight, States

# An adult, a child, and an adult who is off the ground, as on a step.
PRIORS = np.array([0.94, 0.05, 0.01])
HEIGHTS_M = np.array([BODY_HEIGHT_M, 1.2, BODY_HEIGHT_M])
HEIGHT_SIGMAS = np.array([BODY_SIGMA, 0.2, BODY_SIGMA])
RELIEFS_M = np.array([0.01, 0.01, 0.4])  # how far the feet stray from the plane
STANCE_M = 0.08  # between the box's edges and the point under the person


@dataclass(frozen=True, eq=False)
class Scale:
    """Of each state."""

    log_excess: Array  # log u
    variance: Array  # of that
    largest_factor: Array  # beyond it, the border could not cut them as it does

    def factors(self, gain: Array | float = 1.0) -> Array:
        """By which to enlarge the states, to take that share of the excess out of them."""
        return np.minimum(np.exp(-gain * self.log_excess), self.largest_factor)


def scale_of(states: States, outlines: Outlines, scene: Scene) -> Scale:
    mean, ground, count = states.mean, scene.ground, len(states.mean)
    line, feet = LinesOfSight.to(mean[:, POSITION], scene), scene.pose.own.from_parent(mean[:, POSITION])
    by_ground, ground_variance = ground.inverse_depths(feet)
    if ground.source == GroundSource.UNKNOWN:
        ground_variance = ground_variance + UNMEASURED
    sensed_m = np.exp(outlines.values[:, RANGE])
    readings = np.column_stack([mean[:, HEIGHT], mean[:, BULK], by_ground, line.range_m / sensed_m])

    jacobian = np.zeros((count, 4, DIMENSIONS))
    jacobian[:, 0, HEIGHT] = jacobian[:, 1, BULK] = 1
    jacobian[:, 2, POSITION] = scene.pose.own.rotation @ ground.plane
    jacobian[:, 3, POSITION] = line.away / sensed_m[:, None]
    own_covariance = jacobian @ states.covariance @ jacobian.transpose(0, 2, 1)

    # Where the mount gives the ground a scale of its own, the crowd's mean height is one more error of a body's.
    crowd_sigma = CROWD_SIGMA if ground.source == GroundSource.MOUNT else 0.0
    noise = np.empty((len(PRIORS), count, 4))
    noise[..., 0] = np.outer(HEIGHT_SIGMAS**2 + crowd_sigma**2, mean[:, HEIGHT] ** 2)
    noise[..., 1] = np.outer(HEIGHT_SIGMAS**2 + BULK_SIGMA**2, mean[:, BULK] ** 2)
    relief_variance = (RELIEFS_M[:, None] / ground.camera_height_m) ** 2
    noise[..., 2] = ground_variance + relief_variance + (STANCE_M / line.range_m) ** 2
    noise[..., 3] = outlines.variances[:, RANGE] * np.maximum(readings[:, 3], 1) ** 2
    covariance = own_covariance + noise[..., None] * np.eye(4)
    information = np.linalg.inv(covariance)

    units = np.column_stack([HEIGHTS_M, HEIGHTS_M, np.ones((len(PRIORS), 2))])
    weights = np.einsum("anij,aj->ani", information, units)
    precision = np.einsum("ani,ai->an", weights, units)
    excess = np.maximum(np.einsum("ani,ni->an", weights, readings) / precision, 0.1)
    residuals = readings - excess[..., None] * units[:, None]
    chi2 = np.einsum("ani,anij,anj->an", residuals, information, residuals)
    cost = chi2 + np.linalg.slogdet(covariance)[1] + np.log(precision * excess**2) - 2 * np.log(PRIORS)[:, None]

    best = cost.argmin(axis=0), np.arange(count)
    return Scale(np.log(excess[best]), 1 / precision[best] / excess[best] ** 2, outlines.farthest_m / line.range_m)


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
