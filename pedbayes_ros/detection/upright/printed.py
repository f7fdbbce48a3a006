"""Klinger et al.'s candidates: every window of every level, with a permissive threshold."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.detection.proposer import MAX_CANDIDATES, Proposer
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.detection.upright import hog
from pedbayes_ros.detection.upright.look import Look

LEVEL_STEP, THRESHOLD, SUPPRESS_IOU = 1.05, -0.6, 0.3


def exhaustive_hog(image: Array, weights: Array, min_height_px: float) -> tuple[Array, Array]:
    plan = hog.levels((image.shape[1], image.shape[0]), min_height_px, LEVEL_STEP)
    windows = hog.scan(hog.bgra_pyramid(image), weights, plan, THRESHOLD)
    return hog.group(*windows, THRESHOLD, SUPPRESS_IOU, MAX_CANDIDATES)


class PrintedHog(Proposer):
    """The second look serves only the ground here, which gives metres, and which the paper's network does not use."""

    def __init__(self, weights: Array, look: Look, settings: DetectorSettings) -> None:
        self._weights, self._look, self._settings = weights, look, settings

    def update(self, frame: Frame, scene: Scene, outside: Array | None) -> Detections:
        candidates = Detections.of(scene, *exhaustive_hog(frame.image, self._weights, self._settings.min_height_px))
        likely = np.flatnonzero(candidates.score > 0)
        self._look.settled(frame.pyramid, candidates.boxes[likely]).write(candidates.cues, likely)
        return candidates
