"""What each box shows of a body, as angles about the vertical. A side that is cut or hidden is a bound."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, centres, clip, cut_by_border
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import GroundSource, Scene
from pedbayes_ros.scene.body import BODY_HEIGHT_M, BODY_SIDE_M, STANDING_ASPECT

# The measurements: a bearing, two elevations, the log of bulk over range, and the log of the range by a depth camera.
BEARING, HEAD, FEET, SIZE, RANGE = range(5)
AT_LEAST, AT_MOST = 1, -1  # what a bound says of the truth
UNMEASURED = 1e4  # as a variance
# Standard deviations, as shares of the body's height.
COLUMN_SIGMA, ROW_SIGMA, SIZE_SIGMA = 0.042, 0.025, 0.12
WHOLE_SIZE_SIGMA = 0.6  # the rows have said it already. This only keeps the bulk near the height
PART_ROUGHNESS = 2.0  # the rows of a part of a body are rougher, and their errors last
MOST_COLUMN_SIGMA_RAD = 0.04
TALLEST_M = 1.95
# A stride or a bag makes a box wider than this allows. But within that range, too near is the safe mistake.
BULKIEST_M, CLOSE_M = 2.1, 2.0
MOST_COMPLETED = 0.35  # the share of a body beyond the border at which its box says nothing of its height
PROTRUDING_PX = 2.0  # a box that reaches further over the side has been completed by its detector


@dataclass(frozen=True, eq=False)
class Outlines:
    values: Array  # (N, 5)
    variances: Array
    bound: Array  # (N, 5): AT_LEAST, AT_MOST, or 0 where measured
    cut_side: Array  # -1 for left, 1 for right, else 0. The bearing is then that of the box's other edge
    stature: Array  # the whole body's height over its range, as far as the box suggests it
    width: Array  # of what is visible, over its range
    is_sprawled: Array  # seated, crouching or lying
    farthest_m: Array  # from further away, the border could not cut them

    @classmethod
    def of(cls, detections: Detections) -> "Outlines":
        scene, boxes, cues = detections.scene, detections.boxes, detections.cues
        visible = clip(boxes, scene.view.size)
        visible[:, 2:] = np.maximum(visible[:, 2:], 1)
        left_is_cut, top_is_cut, right_is_cut, bottom_is_cut = cut_by_border(boxes, scene.view.size).T
        has_head, has_feet = ~top_is_cut & ~(cues.head < 0.5), ~bottom_is_cut & ~(cues.on_ground < 0.5)
        is_sprawled = ~has_head & ~top_is_cut & ~bottom_is_cut
        is_completed = has_head & has_feet & (boxes[:, 2] > visible[:, 2] + PROTRUDING_PX)
        cut_side = np.where(is_completed, 0, right_is_cut.astype(int) - left_is_cut)

        middle_px = np.where(is_completed, centres(boxes)[:, 0], centres(visible)[:, 0])
        bearing, top, bottom = _angles(scene, middle_px, visible)
        edge_bearing = bearing
        if cut_side.any():
            edge_bearing, _, _ = _angles(scene, middle_px - cut_side * visible[:, 2] / 2, visible)
        per_px = np.maximum(np.tan(top) - np.tan(bottom), 1e-3) / visible[:, 3]
        has_only_width = ~has_feet & (~has_head | ~bottom_is_cut)
        stature_px = _stature_px(boxes, visible, is_sprawled, has_only_width)
        stature = per_px * stature_px
        values = np.column_stack([edge_bearing, top, bottom, np.log(stature), np.zeros(len(boxes))])

        own_px = np.minimum(detections.row_sigma_px, 2 * ROW_SIGMA * visible[:, 3:])
        row_sigma_px = np.hypot(own_px, ROW_SIGMA * stature_px[:, None])
        variances = _variances(values, row_sigma_px * per_px[:, None], has_head & has_feet)

        bound = np.zeros(values.shape, int)
        bound[~has_head, HEAD] = AT_LEAST
        bound[~has_feet, FEET] = AT_MOST
        bound[(left_is_cut | right_is_cut) & ~is_completed, SIZE] = AT_LEAST
        farthest_m = np.minimum(_farthest_m(scene, top, bottom, top_is_cut, ~has_feet), _by_width_m(stature, has_feet))
        return cls(values, variances, bound, cut_side, stature, per_px * visible[:, 2], is_sprawled, farthest_m)

    def __getitem__(self, rows: Array) -> "Outlines":
        return Outlines(*(column[rows] for column in vars(self).values()))


def _variances(values: Array, row_sigmas: Array, is_whole: Array) -> Array:
    """`row_sigmas` are those of the head's and the feet's height, over the range."""
    sigmas = np.empty_like(values)
    sigmas[:, BEARING] = np.minimum(COLUMN_SIGMA * np.exp(values[:, SIZE]), MOST_COLUMN_SIGMA_RAD)
    sigmas[:, HEAD:SIZE] = row_sigmas * np.cos(values[:, HEAD:SIZE]) ** 2
    sigmas[~is_whole, HEAD:SIZE] *= PART_ROUGHNESS
    sigmas[:, SIZE] = np.where(is_whole, WHOLE_SIZE_SIGMA, SIZE_SIGMA)
    sigmas[:, RANGE] = UNMEASURED**0.5
    return sigmas**2


def _angles(scene: Scene, columns_px: Array, visible: Array) -> tuple[Array, Array, Array]:
    """The bearing of that column of each box, and the elevations at which its vertical meets the top and the bottom."""
    rows_px = visible[:, 1] + np.outer((0.5, 0, 1), visible[:, 3])
    points = np.column_stack([np.tile(columns_px, 3), rows_px.ravel()])
    middle, *ends = np.split(scene.rays(points), 3)
    axes = scene.ground.level_axes
    right, ahead, up = (middle @ axes.T).T
    reach = np.maximum(np.hypot(right, ahead), 1e-3)

    def elevation(end: Array) -> Array:
        """Solves for the rise at which `middle + rise * up` is seen in the row of `end`."""
        rise = (end[:, 1] - middle[:, 1]) / np.minimum(axes[2, 1] - end[:, 1] * axes[2, 2], -0.1)
        return np.arctan2(up + rise, reach)

    return np.arctan2(right, ahead), elevation(ends[0]), elevation(ends[1])


def _stature_px(boxes: Array, visible: Array, is_sprawled: Array, has_only_width: Array) -> Array:
    """How tall each would be if they stood there in full view.

    A body that is barely cut is completed well by its box. The more is missing, the more only its width tells.
    """
    by_area = np.sqrt(area(boxes)) * BODY_HEIGHT_M / BODY_SIDE_M
    by_width = np.maximum(visible[:, 3], STANDING_ASPECT * boxes[:, 2])
    missing = np.where(has_only_width, 1, np.minimum((1 - visible[:, 3] / boxes[:, 3]) / MOST_COMPLETED, 1))
    return np.where(is_sprawled, by_area, missing * by_width + (1 - missing) * boxes[:, 3])


def _farthest_m(scene: Scene, top: Array, bottom: Array, top_is_cut: Array, has_no_feet: Array) -> Array:
    """The range at which the lowest visible row meets the ground, or the upper one passes over everybody's head."""
    by_span = TALLEST_M / np.maximum(np.tan(top) - np.tan(bottom), 1e-3)
    farthest_m = np.where(top_is_cut | has_no_feet, by_span, np.inf)
    if scene.ground.source != GroundSource.MOUNT:
        return farthest_m
    height_m = scene.ground.camera_height_m
    by_feet = np.where(has_no_feet & (bottom < 0), height_m / np.maximum(-np.tan(bottom), 1e-3), np.inf)
    is_below_heads = top_is_cut & (top > 0) & (height_m < BODY_HEIGHT_M)
    by_head = np.where(is_below_heads, (TALLEST_M - height_m) / np.maximum(np.tan(top), 1e-3), np.inf)
    return np.minimum(farthest_m, np.minimum(by_feet, by_head))


def _by_width_m(stature: Array, has_feet: Array) -> Array:
    """The farthest range of somebody close by whose feet are not in view."""
    range_m = BULKIEST_M / stature
    return np.where(~has_feet & (range_m < CLOSE_M), range_m, np.inf)
