"""From a person's state back to their box in the picture."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around, centres, clip
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.outline import FEET, HEAD, Outlines
from pedbayes_ros.scene.state import HEIGHT, POSITION, LinesOfSight

# A framing says how the last box lay on the body: the heights of its top and bottom above the feet, as shares of the
# body's height; then its sideways shift and its width, as shares of its own height.
TOP, BOTTOM, SHIFT, ASPECT = range(4)


def framings_of(mean: Array, outlines: Outlines, boxes: Array, scene: Scene) -> Array:
    """A side that was measured follows the filter. One that was cut or hidden stays where it was seen."""
    line, visible = LinesOfSight.to(mean[:, POSITION], scene), clip(boxes, scene.view.size)
    seen_m = line.range_m[:, None] * np.tan(outlines.values[:, [HEAD, FEET]]) - line.rise_m[:, None]
    framings = np.zeros((len(mean), 4))
    framings[:, :2] = np.where(outlines.bound[:, [HEAD, FEET]], seen_m / mean[:, HEIGHT, None], (1, 0))
    boxes = np.where(outlines.cut_side[:, None], visible, boxes)
    framings[:, ASPECT] = boxes[:, 2] / np.maximum(visible[:, 3], 1)
    if outlines.cut_side.any():
        centred = boxes_of(mean, framings, scene)
        framings[:, SHIFT] = np.abs(outlines.cut_side) * (centres(boxes) - centres(centred))[:, 0] / centred[:, 3]
    return framings


def boxes_of(mean: Array, framings: Array, scene: Scene) -> Array:
    heights_m = framings[:, :2].T * mean[:, HEIGHT]
    ends = mean[:, POSITION] + heights_m[..., None] * scene.level_axes[2]
    ends = scene.pose.own.from_parent(ends)
    between = (ends / np.linalg.norm(ends, axis=2, keepdims=True)).sum(axis=0)  # a lens may bend the body
    top, bottom, waist = np.split(scene.pixels(np.vstack([*ends, between])), 3)
    height_px = np.clip(bottom[:, 1] - top[:, 1], 1, 10 * scene.view.size[1])
    middles = np.column_stack([waist[:, 0], top[:, 1] + height_px / 2])
    middles[:, 0] += framings[:, SHIFT] * height_px
    return around(middles, np.column_stack([framings[:, ASPECT] * height_px, height_px]))
