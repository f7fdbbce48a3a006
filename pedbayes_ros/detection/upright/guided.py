"""Fewer windows, chosen by the ground, and only the most promising groups: the second look does the rest."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import iou, share_in_picture
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.detection.proposer import MAX_CANDIDATES
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.detection.upright import hog
from pedbayes_ros.detection.upright.search_plan import SearchPlan
from pedbayes_ros.scene.ground import height_misfit

THRESHOLD, SUPPRESS_IOU = -1.3, 0.4
CUT_BONUS = 2.5  # a window loses about this much score for the share of the body that it cannot see
MISFIT_PENALTY = 0.15  # a standard deviation, up to 5
SURE_SCORE = 0.3  # a group above this is proposed even when the quota is full


class GuidedHog:
    def __init__(self, weights: Array, settings: DetectorSettings) -> None:
        self._weights, self._plan, self._settings = weights, SearchPlan(), settings

    def reset(self) -> None:
        self._plan.reset()

    def update(self, image: Array, scene: Scene, known: Array) -> tuple[Array, Array]:
        """Boxes and scores. `known` holds the boxes of the last frame's people."""
        plan = self._plan.update(scene, known, self._settings.min_height_px)
        windows = hog.scan(hog.bgra_pyramid(image), self._weights, plan, THRESHOLD)
        boxes, scores = hog.group(*windows, THRESHOLD, SUPPRESS_IOU, MAX_CANDIDATES)
        cut = 1 - share_in_picture(boxes, scene.view.size)
        is_new = iou(boxes, known).max(axis=1, initial=0) < 0.5
        misfit = np.clip(np.abs(height_misfit(boxes, scene)) - 1, 0, 5) * is_new
        promise = scores + CUT_BONUS * cut - MISFIT_PENALTY * misfit
        quota = self._settings.second_looks * (
            3 if scene.time_s == 0 else 1
        )  # nobody is carried into an epoch's first frame
        best = np.argsort(-promise, kind="stable")[: max(quota, int((promise > SURE_SCORE).sum()))]
        return boxes[best], scores[best]
