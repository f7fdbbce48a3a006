"""A depth camera's reading of each person, among its holes, the background, and whatever stands in front."""

from dataclasses import replace

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import centres, clip
from pedbayes_ros.core.cues import DEPTH_SAMPLES
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.scene.outline import RANGE, Outlines

# The middle of a box, above the floor at its feet, as shares of it.
CORE = np.array([(x, y) for x in np.linspace(0.25, 0.75, 8) for y in np.linspace(0.1, 0.85, 12)])
BODY_DEPTH_M, DEPTH_SIGMA = 0.2, 0.025  # a body's own, and the sensor's as a share of the depth
LEAST_SHARE = 0.2  # of the core, for a surface to be the person
GATE_SIGMAS = 3.0  # behind where the picture puts them
NEAREST_SHARE, NEARER_PRIOR = 0.45, 0.03  # of that depth. A child may be this much nearer, and so may an occluder
MOST_OF_ALL = 0.75  # an occluder that covered more of the core would have hidden the person


def depths_in(depth: Array, candidates: Detections) -> Array:
    """Evenly spaced ranks (N, DEPTH_SAMPLES) of the depths in each box's core. Holes rank last, as NaN."""
    view = candidates.scene.view
    visible = clip(candidates.boxes, view.size)
    points = view.points_to_source((visible[:, None, :2] + CORE * visible[:, None, 2:]).reshape(-1, 2))
    size = np.array(depth.shape[::-1])
    columns, rows = np.clip(points * size / view.source_size, 0, size - 1).astype(int).T
    step = len(CORE) // DEPTH_SAMPLES
    return np.sort(depth[rows, columns].reshape(-1, len(CORE)))[:, step // 2 :: step].astype(float)


def with_depth(outlines: Outlines, detections: Detections, range_m: Array, log_variance: Array) -> Outlines:
    """Adds the range of the surface that is likeliest the person, whom the picture puts at `range_m`."""
    scene, depths = detections.scene, detections.cues.depths
    if np.isnan(depths).all():
        return outlines
    rays = scene.rays(centres(clip(detections.boxes, scene.view.size)))
    ranges_m = depths * np.linalg.norm(rays @ scene.ground.level_axes[:2].T, axis=1, keepdims=True)
    tolerance_m = BODY_DEPTH_M + 2 * DEPTH_SIGMA * ranges_m
    is_same = np.abs(ranges_m[:, :, None] - ranges_m[:, None]) < tolerance_m[:, :, None]
    share = is_same.mean(axis=2)

    log_ratio = np.log(ranges_m / range_m[:, None])
    sigmas_off = log_ratio / np.sqrt(log_variance[:, None] + DEPTH_SIGMA**2)
    could_be_child = (log_ratio < 0) & (log_ratio > np.log(NEAREST_SHARE)) & (share > MOST_OF_ALL)
    fit = np.where(np.abs(sigmas_off) < GATE_SIGMAS, np.exp(-(sigmas_off**2) / 2), 0) + NEARER_PRIOR * could_be_child
    support = np.where(share >= LEAST_SHARE, share * fit, 0)

    values, variances = outlines.values.copy(), outlines.variances.copy()
    for i in np.flatnonzero(support.any(axis=1)):
        surface_m = np.median(ranges_m[i, is_same[i, support[i].argmax()]])
        values[i, RANGE], variances[i, RANGE] = np.log(surface_m), DEPTH_SIGMA**2 + (BODY_DEPTH_M / 4 / surface_m) ** 2
    return replace(outlines, values=values, variances=variances)
