"""What each box measures of a body: its bearing, the elevations of its head and its feet, and the log of its width."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import AXES, Array, filled
from pedbayes_ros.core.boxes import centres, clip, cut_by_border, rows_of
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.core.table import Table
from pedbayes_ros.scene.body import STANDING_ASPECT

BEARING, HEAD, FEET, SIZE = range(4)
ROWS = slice(HEAD, SIZE)
# Standard deviations, as shares of the stature. That of a row is its sway, beyond what the detector states.
COLUMN_SIGMA, ROW_SIGMA, POSTURE_SIGMA = 0.042, 0.02, 0.2
SIZE_SIGMA = 0.15  # as a share of the width, which swings with the stride


@dataclass(frozen=True, eq=False)
class Measurements(Table):
    """The head is where it would be if they stood. Lengths are divided by the range."""

    values: Array  # (N, 4)
    variances: Array
    stature: Array
    box_height: Array
    upright: Array  # the probability of that
    cut_side: Array  # -1 if the picture's left side cuts them, 1 for its right; 0 for neither, or at the lens
    depth_range_m: Array  # by a depth camera; NaN for none

    @classmethod
    def of(cls, detections: Detections) -> "Measurements":
        """Beyond the border a lens model is guesswork, so the visible part is measured, and the rest in proportion."""
        scene, boxes, cues = detections.scene, detections.boxes, detections.cues
        visible = clip(boxes, scene.view.size)
        visible[:, 3] = np.maximum(visible[:, 3], 1)
        bearing, top, bottom, reach = _directions(scene, centres(boxes)[:, 0], visible)
        per_px = np.maximum(top - bottom, 1e-3) / visible[:, 3]
        feet = bottom - per_px * (rows_of(boxes) - rows_of(visible))[:, 1]
        width, box_height = per_px * boxes[:, 2:].T
        stature, upright = box_height * filled(cues.stature, 1), filled(cues.upright, 1)
        elevations = np.arctan(np.column_stack([feet + stature, feet]))

        row_variances = (per_px[:, None] * detections.row_sigma_px) ** 2 + (ROW_SIGMA * stature[:, None]) ** 2
        row_variances[:, 0] += (1 - upright) * (POSTURE_SIGMA * stature) ** 2
        variances = np.column_stack([np.arctan(COLUMN_SIGMA * stature) ** 2, row_variances * np.cos(elevations) ** 4])
        variances = np.column_stack([variances, np.full(len(boxes), SIZE_SIGMA**2)])
        values = np.column_stack([bearing, elevations, np.log(width)])
        is_left, _, is_right, _ = cut_by_border(boxes, scene.view.size).T
        cut_side = (1.0 * is_right - is_left) * (visible[:, 2] < scene.view.size[0] / 2)
        seen = cls(values, variances, stature, box_height, upright, cut_side, cues.depth_m * reach)
        return seen.widened(stature / STANDING_ASPECT)

    def widened(self, width: Array) -> "Measurements":
        """Whoever a side cuts goes on beyond it, to that width. The less is left, the rougher are their rows."""
        if not self.cut_side.any():
            return self
        shown = self.width  # once: NumPy's `exp` may round another way in each call
        width = np.where(self.cut_side, np.maximum(width, shown), shown)
        values, variances = self.values.copy(), self.variances.copy()
        values[:, BEARING] += self.cut_side * np.arctan((width - shown) / 2)
        values[:, SIZE] = np.log(width)
        variances[:, ROWS] *= (width / shown)[:, None] ** 4
        variances[width > shown, SIZE] = 1  # it says next to nothing
        return self.replace(values=values, variances=variances)

    @property
    def width(self) -> Array:
        return np.exp(self.values[:, SIZE])

    @property
    def row_variances(self) -> Array:
        """Of the heights (N, 2) of head and feet, over the range."""
        return self.variances[:, ROWS] / np.cos(self.values[:, ROWS]) ** 4


def _directions(scene: Scene, columns_px: Array, visible: Array) -> tuple[Array, Array, Array, Array]:
    """Of that column of each box: its bearing, the slopes at which its vertical meets the box's top and bottom, and its
    range over its depth."""
    rows_px = visible[:, 1] + np.outer((0.5, 0, 1), visible[:, 3])
    points = np.array([[columns_px] * len(rows_px), rows_px]).reshape(2, -1).T
    middle, top, bottom = scene.rays(points).reshape(len(rows_px), -1, AXES)
    axes = scene.ground.level_axes
    right, ahead, up = (middle @ axes.T).T
    reach = np.maximum(np.hypot(right, ahead), 1e-3)

    def slope(end: Array) -> Array:
        """Solves for the rise at which `middle + rise * up` is seen in the row of `end`."""
        rise = (end[:, 1] - middle[:, 1]) / np.minimum(axes[2, 1] - end[:, 1] * axes[2, 2], -0.1)
        return (up + rise) / reach

    return np.arctan2(right, ahead), slope(top), slope(bottom), reach
