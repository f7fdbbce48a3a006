"""A person's state in the epoch's own world, and what the camera should see of it.

With d the feet's offset from the camera, r its level part and z its rise:

    bearing = atan2(d . right, d . ahead)    size = log(width / r)
    head = atan((z + height) / r)            feet = atan(z / r)

The width tells how somebody's range changes while their head and feet are out of the picture.
"""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros import _kernels
from pedbayes_ros.core.arrays import AXES, Array
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.core.table import Table
from pedbayes_ros.scene.body import BODY_HEIGHT_M
from pedbayes_ros.scene.measurement import BEARING, FEET, HEAD, SIZE, Measurements

POSITION, VELOCITY, MOTION = slice(0, AXES), slice(AXES, 2 * AXES), slice(0, 2 * AXES)
HEIGHT, WIDTH, DIMENSIONS = MOTION.stop, MOTION.stop + 1, MOTION.stop + 2
LEAST_RANGE_M = 0.15


@dataclass(frozen=True, eq=False)
class States(Table):
    """Gaussians, with any leading axes."""

    mean: Array  # (..., DIMENSIONS)
    covariance: Array


@dataclass(frozen=True, eq=False)
class LinesOfSight(Table):
    """From the camera to each person's feet. Directions are unit vectors in the epoch's world."""

    SHARED = ("up",)

    bearing: Array
    range_m: Array  # level
    rise_m: Array
    away: Array
    across: Array  # to the right
    up: Array

    @classmethod
    def to(cls, positions: Array, scene: Scene) -> "LinesOfSight":
        axes = scene.level_axes
        return cls(*_kernels.lines_of_sight(positions, scene.pose.own.position, axes, LEAST_RANGE_M), axes[2])

    @property
    def offsets(self) -> Array:
        return self.range_m[..., None] * self.away + self.rise_m[..., None] * self.up


def expected(mean: Array, scene: Scene) -> tuple[Array, Array]:
    """The measurements (..., 4) that these states should give, and their Jacobians (..., 4, DIMENSIONS)."""
    line = LinesOfSight.to(mean[..., POSITION], scene)
    range_m = line.range_m
    values, jacobian = np.empty((*range_m.shape, SIZE + 1)), np.zeros((*range_m.shape, SIZE + 1, DIMENSIONS))

    values[..., BEARING] = line.bearing
    jacobian[..., BEARING, POSITION] = line.across / range_m[..., None]
    for row, rise_m in ((FEET, line.rise_m), (HEAD, line.rise_m + mean[..., HEIGHT])):
        squared_distance = range_m**2 + rise_m**2
        values[..., row] = np.arctan2(rise_m, range_m)
        slope = range_m[..., None] * line.up - rise_m[..., None] * line.away
        jacobian[..., row, POSITION] = slope / squared_distance[..., None]
    jacobian[..., HEAD, HEIGHT] = range_m / squared_distance
    width_m = np.maximum(mean[..., WIDTH], LEAST_RANGE_M / 2)
    values[..., SIZE] = np.log(width_m / range_m)
    jacobian[..., SIZE, POSITION], jacobian[..., SIZE, WIDTH] = -line.away / range_m[..., None], 1 / width_m
    return values, jacobian


def first_states(measured: Measurements, scene: Scene) -> States:
    """What one box says, at the range of a typical adult. That range is taken as exact: it fixes the unit of length."""
    range_m = np.maximum(BODY_HEIGHT_M / measured.stature, LEAST_RANGE_M)
    bearing, feet = measured.values[:, BEARING], measured.values[:, FEET]
    offsets = (range_m * np.array([np.sin(bearing), np.cos(bearing), np.tan(feet)])).T @ scene.level_axes
    mean = np.zeros((len(range_m), DIMENSIONS))
    mean[:, POSITION], mean[:, HEIGHT] = scene.pose.own.position + offsets, measured.stature * range_m
    mean[:, WIDTH], line = measured.width * range_m, LinesOfSight.to(mean[:, POSITION], scene)

    head_sigma_m, feet_sigma_m = np.sqrt(measured.row_variances).T * range_m
    errors = np.zeros((*measured.values.shape, DIMENSIONS))  # independent ones, each of one standard deviation
    errors[:, BEARING, POSITION] = (np.sqrt(measured.variances[:, BEARING]) * range_m)[:, None] * line.across
    errors[:, HEAD, HEIGHT] = head_sigma_m
    errors[:, FEET, POSITION], errors[:, FEET, HEIGHT] = feet_sigma_m[:, None] * line.up, -feet_sigma_m
    errors[:, SIZE, WIDTH] = np.sqrt(measured.variances[:, SIZE]) * mean[:, WIDTH]
    return States(mean, errors.transpose(0, 2, 1) @ errors)
