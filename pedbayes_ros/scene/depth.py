"""A depth camera's reading of each person, among its holes, the background, and whatever stands in front."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import clip
from pedbayes_ros.core.detections import Detections

# The middle of the upper part of what is visible, as shares of it. Furniture hides the lower part.
_STEPS = np.linspace(-1, 1, 8)
CORE = (0.5, 0.25) + 0.18 * np.array([(x, y) for x in _STEPS for y in _STEPS])
LEAST_SHARE = 0.3  # of the core, for a surface to be the person


def depths_in(depth: Array, candidates: Detections) -> Array:
    """The depth of the nearest surface that fills enough of each box's core; NaN where holes leave none."""
    view = candidates.scene.view
    visible = clip(candidates.boxes, view.size)
    points = view.points_to_source((visible[:, None, :2] + CORE * visible[:, None, 2:]).reshape(-1, 2))
    size = np.array(depth.shape[::-1])
    columns, rows = np.clip(points * size / view.source_size, 0, size - 1).astype(int).T
    return np.sort(depth[rows, columns].reshape(-1, len(CORE)))[:, round(LEAST_SHARE * len(CORE))].astype(float)
