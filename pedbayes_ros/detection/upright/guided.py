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
MISFIT_PENALTY, MOST_MISFIT = 0.15, 5  # for each standard deviation beyond the first, up to that many
KNOWN_IOU = 0.5  # with somebody of the last frame, whom the ground may not count against
FIRST_FRAME_QUOTAS = 3  # nobody is carried into an epoch's first frame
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
        promise = _promise(boxes, scores, scene, known)
        quota = self._settings.second_looks
        if scene.time_s == 0:
            quota *= FIRST_FRAME_QUOTAS
        count = max(quota, np.count_nonzero(promise > SURE_SCORE))
        best = np.argsort(-promise, kind="stable")[:count]
        return boxes[best], scores[best]


def _promise(boxes: Array, scores: Array, scene: Scene, known: Array) -> Array:
    """HOG's score, with what the border has cost it, and less where the ground expects another height."""
    cut_share = 1 - share_in_picture(boxes, scene.view.size)
    misfit = np.clip(np.abs(height_misfit(boxes, scene)) - 1, 0, MOST_MISFIT)
    misfit[iou(boxes, known).max(axis=1, initial=0) >= KNOWN_IOU] = 0
    return scores + CUT_BONUS * cut_share - MISFIT_PENALTY * misfit
