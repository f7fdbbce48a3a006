"""From a person's state back to their box in the picture."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.measurement import Measurements
from pedbayes_ros.scene.state import HEIGHT, POSITION, LinesOfSight


def shapes_of(mean: Array, measured: Measurements, scene: Scene) -> Array:
    """The width and the height (N, 2) of each box, as shares of the person's height."""
    range_m = LinesOfSight.to(mean[:, POSITION], scene).range_m
    return np.column_stack([measured.width * range_m / mean[:, HEIGHT], measured.box_height / measured.stature])


def boxes_of(mean: Array, shapes: Array, scene: Scene) -> Array:
    feet = mean[:, POSITION]
    ends = np.array([feet + (shapes[:, 1] * mean[:, HEIGHT])[:, None] * scene.level_axes[2], feet])
    ends = scene.pose.own.from_parent(ends)
    between = (ends / np.linalg.norm(ends, axis=2, keepdims=True)).sum(axis=0)  # a lens may bend the body
    top, bottom, waist = scene.pixels(np.concatenate([*ends, between])).reshape(len(ends) + 1, -1, 2)
    height_px = np.clip(bottom[:, 1] - top[:, 1], 1, 10 * scene.view.size[1])
    middles = np.column_stack([waist[:, 0], top[:, 1] + height_px / 2])
    return around(middles, height_px[:, None] * shapes / shapes[:, 1:])
