"""A person's state in the epoch's own world, and what the camera should see of it.

With d the feet's offset from the camera, r its level part and z its rise:

    bearing = atan2(d . right, d . ahead)    head = atan((z + height) / r)    feet = atan(z / r)    size = log(bulk / r)

`bulk` is the height that a person's width suggests. It stands in when head or feet cannot be seen.
"""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.body import BODY_HEIGHT_M, BULK_SIGMA, STANDING_ASPECT
from pedbayes_ros.scene.outline import BEARING, FEET, HEAD, RANGE, SIZE, Outlines

POSITION, VELOCITY, HEIGHT, BULK = slice(0, 3), slice(3, 6), 6, 7
DIMENSIONS = 8
LEAST_RANGE_M = 0.15
GUESS_SIGMA = 0.4  # of what a first box only bounds, as a share of the height


@dataclass(frozen=True, eq=False)
class States:
    """Gaussians, with any leading axes."""

    mean: Array  # (..., DIMENSIONS)
    covariance: Array

    def __getitem__(self, rows: Array | int | tuple[Array | slice | None, ...]) -> "States":
        return States(self.mean[rows], self.covariance[rows])


@dataclass(frozen=True, eq=False)
class LinesOfSight:
    """From the camera to each person's feet. Directions are unit vectors in the epoch's world."""

    bearing: Array
    range_m: Array  # level
    rise_m: Array
    away: Array
    across: Array  # to the right
    up: Array

    @classmethod
    def to(cls, positions: Array, scene: Scene) -> "LinesOfSight":
        axes = scene.level_axes
        offsets = (positions - scene.pose.own.position) @ axes.T
        right, ahead, rise = offsets[..., 0], offsets[..., 1], offsets[..., 2]
        return cls.along(np.arctan2(right, ahead), np.maximum(np.hypot(right, ahead), LEAST_RANGE_M), rise, scene)

    @classmethod
    def along(cls, bearing: Array, range_m: Array, rise_m: Array, scene: Scene) -> "LinesOfSight":
        (right, ahead, up), sin, cos = scene.level_axes, np.sin(bearing)[..., None], np.cos(bearing)[..., None]
        return cls(bearing, range_m, rise_m, sin * right + cos * ahead, cos * right - sin * ahead, up)

    @property
    def offsets(self) -> Array:
        return self.range_m[..., None] * self.away + self.rise_m[..., None] * self.up


def expected(mean: Array, scene: Scene) -> tuple[Array, Array]:
    """The measurements (..., 5) that these states should give, and their Jacobians (..., 5, DIMENSIONS)."""
    line = LinesOfSight.to(mean[..., POSITION], scene)
    range_m, bulk_m = line.range_m, np.maximum(mean[..., BULK], 0.2)
    values, jacobian = np.empty((*range_m.shape, 5)), np.zeros((*range_m.shape, 5, DIMENSIONS))

    values[..., BEARING] = line.bearing
    jacobian[..., BEARING, POSITION] = line.across / range_m[..., None]
    for row, rise_m in ((FEET, line.rise_m), (HEAD, line.rise_m + mean[..., HEIGHT])):
        squared_distance = range_m**2 + rise_m**2
        values[..., row] = np.arctan2(rise_m, range_m)
        slope = range_m[..., None] * line.up - rise_m[..., None] * line.away
        jacobian[..., row, POSITION] = slope / squared_distance[..., None]
    jacobian[..., HEAD, HEIGHT] = range_m / squared_distance
    values[..., RANGE], values[..., SIZE] = np.log(range_m), np.log(bulk_m / range_m)
    jacobian[..., RANGE, POSITION] = line.away / range_m[..., None]
    jacobian[..., SIZE, POSITION], jacobian[..., SIZE, BULK] = -line.away / range_m[..., None], 1 / bulk_m
    return values, jacobian


def first_states(outlines: Outlines, scene: Scene) -> States:
    """What one box says, at the range of a typical adult. That range is taken as exact: it fixes the unit of length."""
    values, bound, stature = outlines.values, outlines.bound, outlines.stature
    range_m = np.maximum(BODY_HEIGHT_M / stature, LEAST_RANGE_M)
    top_m, bottom_m = (range_m[:, None] * np.tan(values[:, HEAD:SIZE])).T
    unseen_m = np.maximum(stature * range_m - (top_m - bottom_m), 0)
    has_no_head, has_no_feet = bound[:, HEAD] != 0, bound[:, FEET] != 0
    unseen_below_m = np.where(has_no_head, unseen_m / 2, unseen_m)
    feet_m = np.where(has_no_feet, bottom_m - unseen_below_m, bottom_m)
    half_width = np.maximum(stature / STANDING_ASPECT, outlines.width) / 2
    line = LinesOfSight.along(values[:, BEARING] + outlines.cut_side * np.arctan(half_width), range_m, feet_m, scene)

    mean = np.zeros((len(values), DIMENSIONS))
    mean[:, POSITION] = scene.pose.own.position + line.offsets
    mean[:, HEIGHT] = mean[:, BULK] = stature * range_m

    sigmas = np.sqrt(outlines.variances)
    row_sigma_m = sigmas[:, HEAD:SIZE] * range_m[:, None] / np.cos(values[:, HEAD:SIZE]) ** 2
    head_sigma_m, feet_sigma_m = np.where(bound[:, HEAD:SIZE], GUESS_SIGMA * BODY_HEIGHT_M, row_sigma_m).T
    bulk_sigma = np.where(bound[:, SIZE], GUESS_SIGMA, np.minimum(sigmas[:, SIZE], BULK_SIGMA))
    errors = np.zeros((len(values), 4, DIMENSIONS))  # four independent ones, each of one standard deviation
    errors[:, BEARING, POSITION] = (sigmas[:, BEARING] * range_m)[:, None] * line.across
    errors[:, HEAD, HEIGHT] = head_sigma_m
    errors[:, FEET, POSITION], errors[:, FEET, HEIGHT] = feet_sigma_m[:, None] * line.up, -feet_sigma_m
    errors[:, SIZE, BULK] = bulk_sigma * BODY_HEIGHT_M
    return States(mean, errors.transpose(0, 2, 1) @ errors)
