"""The camera's turn and travel, from the background's flow.

Driving moves each point straight away from the heading, by an amount that depends on its unknown distance. So only the
flow *around* the heading is evidence of a turn. Read as a plain shift, the floor's flow would be a pitch.
"""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import AXES, TINY, Array
from pedbayes_ros.core.pose import rotation_of
from pedbayes_ros.core.scene import GroundSource, Scene
from pedbayes_ros.scene.background_flow import Flow

ITERATIONS = 3
MOST_EXPANSION = 3.0  # a point may expand this many times as fast as the picture as a whole
LEAST_DIP_RAD, LEAST_FLOOR_POINTS = 0.12, 5  # below the horizon, for a point to tell the speed


@dataclass(frozen=True, eq=False)
class Step:
    rotation: Array  # the camera's new axes in its earlier ones
    travel: Array | None  # in its new axes; None if the floor does not show it


def step_of(flow: Flow, scene: Scene) -> Step:
    """Gauss-Newton on the rays' residuals, with Cauchy weights against whatever moves by itself."""
    rays = scene.rays(np.vstack([flow.before, flow.after]))
    before, after = np.split(rays / np.linalg.norm(rays, axis=1, keepdims=True), 2)
    heading = scene.ground.level_axes[1]
    around = np.cross(heading, after)
    off_heading = np.maximum(np.linalg.norm(around, axis=1), TINY)  # the sine of that angle
    around /= off_heading[:, None]
    outwards = np.cross(around, after)

    sigma, expansion = flow.sigma_px / scene.focal_px, flow.shift[2] * off_heading
    sigmas = np.r_[np.full(len(after), sigma), np.hypot(sigma, MOST_EXPANSION * expansion)]
    jacobian = np.vstack([-outwards, around]) / sigmas[:, None]
    rotation = _best_rotation(before[flow.is_inlier], after[flow.is_inlier])
    for _ in range(ITERATIONS):
        moved = after - before @ rotation
        residuals = np.r_[(moved * around).sum(axis=1), (moved * outwards).sum(axis=1) - expansion] / sigmas
        weights = np.tile(1 / (1 + (residuals.reshape(2, -1) ** 2).sum(axis=0)), 2)
        weighted = jacobian.T * weights
        rotation = rotation @ rotation_of(-np.linalg.solve(weighted @ jacobian + np.eye(AXES), weighted @ residuals))

    # A point of the ground at a distance d moves outwards by travel * sin(its angle off the heading) / d.
    on_floor = after @ scene.ground.down > LEAST_DIP_RAD
    if scene.ground.source == GroundSource.UNKNOWN or on_floor.sum() < LEAST_FLOOR_POINTS:
        return Step(rotation, None)
    outward_flow = ((after - before @ rotation) * outwards).sum(axis=1)
    inverse_distances = np.maximum(after @ scene.ground.plane, TINY)
    travels_m = outward_flow / off_heading / inverse_distances
    return Step(rotation, heading * np.median(travels_m[on_floor]))


def _best_rotation(before: Array, after: Array) -> Array:
    """Kabsch's: the R for which `before @ R` is nearest to `after`."""
    u, _, vt = np.linalg.svd(before.T @ after)
    return u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt
