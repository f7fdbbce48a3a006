"""The probability that somebody at a place would have been detected in this frame.

It is logistic in what the picture shows of their box, and 0 where that is too little.
`pedbayes train` measures both.
"""

import numpy as np
from scipy.special import expit

from pedbayes_ros.core.arrays import TINY, Array
from pedbayes_ros.core.boxes import clip
from pedbayes_ros.core.model import Part

FAR_PX = 100.0  # the height below which distance begins to count


def shares_in_view(boxes: Array, size: tuple[int, int], is_blind: Array) -> Array:
    """Of each box's width and height (N, 2). `is_blind` tells of strips of the picture, from left to right."""
    left, _, width, height = clip(boxes, size).T
    borders = np.linspace(0, size[0], len(is_blind) + 1)
    seeing_px = np.r_[0, np.cumsum(~is_blind * np.diff(borders))]
    width = np.interp(left + width, borders, seeing_px) - np.interp(left, borders, seeing_px)
    return np.column_stack([width, height]) / (boxes[:, 2:] + TINY)


def features(boxes: Array, in_view: Array, uncovered: Array, is_upright: Array) -> Array:
    smallness = np.maximum(np.log(FAR_PX / boxes[:, 2:].max(axis=1)), 0)
    return np.column_stack([np.ones(len(boxes)), np.log(in_view + TINY), 1 - uncovered, smallness, ~is_upright])


class DetectionProbability:
    def __init__(self, part: Part) -> None:
        self._weights = part["weights"]
        self.least_share = float(part["least_share"])  # in view. Below it, too few detections were measured
        self.spell_s = float(part["spell_s"])  # the mean length of a spell of misses

    def __call__(self, boxes: Array, in_view: Array, uncovered: Array, is_upright: Array) -> Array:
        is_enough = in_view.min(axis=1) > self.least_share
        return is_enough * expit(features(boxes, in_view, uncovered, is_upright) @ self._weights)
