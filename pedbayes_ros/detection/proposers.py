"""The sources of boxes. Each has `update`, which gives boxes and scores in the frame's pixels, and `reset`."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, clip, iou
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.scene import Frame
from pedbayes_ros.detection.onnx import OnnxDetector
from pedbayes_ros.detection.upright import hog
from pedbayes_ros.detection.upright.search_plan import SearchPlan
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.scene.ground import height_misfit

MAX_CANDIDATES = 300


class Proposer:
    def update(self, frame: Frame, known: Array) -> tuple[Array, Array]:
        """`known` holds the boxes of the last frame's people."""
        raise NotImplementedError

    def reset(self) -> None:
        """Most keep no state."""


class ExhaustiveHog(Proposer):
    """Klinger et al.: every window of every level, with a permissive threshold."""

    LEVEL_STEP, THRESHOLD, SUPPRESS_IOU = 1.05, -0.6, 0.3

    def __init__(self, weights: Array, min_height_px: float) -> None:
        self._weights, self._min_height_px = weights, min_height_px

    def update(self, frame: Frame, known: Array) -> tuple[Array, Array]:
        plan = hog.levels(frame.scene.view.size, self._min_height_px, self.LEVEL_STEP)
        windows = hog.scan(hog.bgra_pyramid(frame.image), self._weights, plan, self.THRESHOLD)
        return hog.group(*windows, self.THRESHOLD, self.SUPPRESS_IOU, MAX_CANDIDATES)


class GuidedHog(Proposer):
    """Fewer windows, chosen by the ground, and only the most promising groups: the second look does the rest."""

    THRESHOLD, SUPPRESS_IOU = -1.3, 0.4
    CUT_BONUS = 2.5  # a window loses about this much score for the share of the body that it cannot see
    MISFIT_PENALTY = 0.15  # a standard deviation, up to 5
    SURE_SCORE = 0.3  # a group above this is proposed even when the quota is full

    def __init__(self, weights: Array, min_height_px: float, quota: int) -> None:
        self._weights, self._plan, self._quota = weights, SearchPlan(min_height_px), quota

    def reset(self) -> None:
        self._plan.reset()

    def update(self, frame: Frame, known: Array) -> tuple[Array, Array]:
        scene = frame.scene
        boxes, scores = hog.scan(
            hog.bgra_pyramid(frame.image), self._weights, self._plan.update(scene, known), self.THRESHOLD
        )
        boxes, scores = hog.group(boxes, scores, self.THRESHOLD, self.SUPPRESS_IOU, MAX_CANDIDATES)
        cut = 1 - area(clip(boxes, scene.view.size)) / area(boxes)
        misfit = np.clip(np.abs(height_misfit(boxes, scene)) - 1, 0, 5) * (
            iou(boxes, known).max(axis=1, initial=0) < 0.5
        )
        promise = scores + self.CUT_BONUS * cut - self.MISFIT_PENALTY * misfit
        quota = self._quota * (3 if scene.time_s == 0 else 1)  # nobody is carried into an epoch's first frame
        best = np.argsort(-promise, kind="stable")[: max(quota, int((promise > self.SURE_SCORE).sum()))]
        return boxes[best], scores[best]


class Onnx(Proposer):
    def __init__(self, path: str) -> None:
        self._network = OnnxDetector(path)

    def update(self, frame: Frame, known: Array) -> tuple[Array, Array]:
        return self._network.detect(frame.image, MAX_CANDIDATES)


class Ism(Proposer):
    def __init__(self, part: Part, min_height_px: float) -> None:
        self._general, self._min_height_px = GeneralModel(part), min_height_px

    def update(self, frame: Frame, known: Array) -> tuple[Array, Array]:
        return self._general.detect(cv2.cvtColor(frame.image, cv2.COLOR_BGR2GRAY), self._min_height_px)
