"""Links each candidate to its predecessor by the flow on its body."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import centres, clip, iou, rows_of
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.localisation.flow import flow_to

# Points on the head and trunk, as shares of the box: legs swing, and the corners are background.
BODY_POINTS = np.array([(0.5, 0.1), (0.35, 0.24), (0.65, 0.24), (0.5, 0.36), (0.35, 0.48), (0.65, 0.48), (0.5, 0.6)])
MIN_LINK_IOU, WINDOW_PX = 0.4, 9


@dataclass(frozen=True, eq=False)
class Links:
    predecessor: Array  # a row of the previous frame's candidates, or -1
    row_flow: Array  # (N, 2) of head and feet, in pixels


def link(boxes: Array, scene: Scene, now: Array, earlier_boxes: Array, earlier: Scene, before: Array) -> Links:
    inside = clip(boxes, scene.view.size)
    points = (inside[:, None, :2] + BODY_POINTS * inside[:, None, 2:]).reshape(-1, 2)
    vectors = flow_to(points, before, now, WINDOW_PX, earlier.follow_camera(points, scene.motion))
    by_camera = centres(boxes) - earlier.follow_camera(centres(boxes), scene.motion)
    vectors = vectors.reshape(len(boxes), len(BODY_POINTS), 2)
    vectors = np.where(np.isnan(vectors), by_camera[:, None], vectors)
    flow = np.sort(vectors, axis=1)[:, len(BODY_POINTS) // 2]  # the median
    overlaps = iou(np.hstack([boxes[:, :2] - flow, boxes[:, 2:]]), earlier_boxes)
    best = overlaps.argmax(axis=1)
    is_mutual = overlaps.argmax(axis=0)[best] == np.arange(len(boxes))
    predecessor = np.where(is_mutual & (overlaps.max(axis=1) >= MIN_LINK_IOU), best, -1)
    from_trunk_px = rows_of(boxes) - points[:, 1].reshape(len(boxes), -1).mean(axis=1, keepdims=True)
    return Links(predecessor, flow[:, 1:] + _looming(vectors[..., 1], inside[:, 3:]) * from_trunk_px)


def _looming(row_flow: Array, heights_px: Array) -> Array:
    """The share (N, 1) by which each body has grown: the median slope of its flow, over all pairs of points."""
    lower, upper = np.nonzero(BODY_POINTS[:, 1:] > BODY_POINTS[:, 1])
    apart_px = (BODY_POINTS[lower, 1] - BODY_POINTS[upper, 1]) * np.maximum(heights_px, 1)
    return np.sort((row_flow[:, lower] - row_flow[:, upper]) / apart_px)[:, len(lower) // 2, None]
