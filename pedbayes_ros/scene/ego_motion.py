"""The camera's turn and travel, from the background's flow.

Driving moves each point straight away from the heading, by an amount that depends on its unknown distance. So only the
flow *around* the heading is evidence of a turn. Read as a plain shift, the floor's flow would be a pitch.
"""

import statistics
from dataclasses import dataclass

import cv2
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
    before, after = (rays / np.linalg.norm(rays, axis=1, keepdims=True)).reshape(2, -1, AXES)
    right, heading, up = scene.ground.level_axes
    x, ahead, z = scene.ground.level_axes @ after.T
    off_heading = np.hypot(x, z) + TINY  # the sine of that angle
    around = (z[:, None] * right - x[:, None] * up) / off_heading[:, None]
    outwards = (ahead[:, None] * after - heading) / off_heading[:, None]

    sigma, expansion = flow.sigma_px / scene.focal_px, flow.shift[2] * off_heading
    drift = np.array([0 * expansion, expansion])
    sigmas = np.hypot(sigma, MOST_EXPANSION * drift)
    directions, jacobian = np.array([around, outwards]), np.array([-outwards, around]) / sigmas[..., None]
    rotation = _best_rotation(before[flow.is_inlier], after[flow.is_inlier])
    for _ in range(ITERATIONS):
        residuals = (np.einsum("kni,ni->kn", directions, after - before @ rotation) - drift) / sigmas
        weighted = (jacobian / (1 + residuals[0] ** 2 + residuals[1] ** 2)[:, None]).reshape(-1, AXES).T
        turn = np.linalg.solve(weighted @ jacobian.reshape(-1, AXES) + np.eye(AXES), weighted @ residuals.ravel())
        rotation = rotation @ rotation_of(-turn)

    # A point of the ground at a distance d moves outwards by travel * sin(its angle off the heading) / d.
    on_floor = after @ scene.ground.down > LEAST_DIP_RAD
    if scene.ground.source == GroundSource.UNKNOWN or on_floor.sum() < LEAST_FLOOR_POINTS:
        return Step(rotation, None)
    outward_flow = ((after - before @ rotation) * outwards).sum(axis=1)
    inverse_distances = np.maximum(after @ scene.ground.plane, TINY)
    travels_m = outward_flow / off_heading / inverse_distances
    return Step(rotation, heading * statistics.median(travels_m[on_floor].tolist()))


def _best_rotation(before: Array, after: Array) -> Array:
    """Kabsch's: the R for which `before @ R` is nearest to `after`."""
    _, u, vt = cv2.SVDecomp(np.asarray(before.T @ after, float))
    return u * (1, 1, cv2.determinant(u @ vt)) @ vt
