"""The third stage: the probability that each candidate is a person, and where they stand."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from pedbayes_ros.core.boxes import SAME_IOU, clip, iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.core.stage import Stage
from pedbayes_ros.scene.position import locate
from pedbayes_ros.validation.features import Features
from pedbayes_ros.validation.network import Network


@dataclass
class ValidatorSettings(Settings):
    min_probability: float = setting(
        0.5,
        "Above this a candidate is validated, tracked and an obstacle. Lowering it misses fewer people, and takes "
        "more clutter for them.",
        (0.01, 0.99),
    )


class Validator(Stage):
    def __init__(self, features: Features, networks: Mapping[str, Network], settings: ValidatorSettings) -> None:
        """`networks` holds the one that stands behind each detector."""
        self._features, self._networks, self._settings = features, networks, settings

    def reset(self) -> None:
        self._features.reset()

    def update(self, localised: Detections) -> Detections:
        if not len(localised):
            return localised
        network = self._networks.get(localised.scene.detector)
        if network is None:
            raise InputError(f"the model has no network for the {localised.scene.detector} detector")
        evidence = network.evidence(self._features.update(localised))
        log_odds = sum(evidence.values(), np.full(len(localised), network.prior_log_odds))
        scored = localised.replace(probability=expit(log_odds), evidence=evidence)
        scored = _one_a_person(scored.with_cues(threshold=np.full(len(scored), self._settings.min_probability)))
        return locate(scored.replace(cues=scored.cues.for_tracking()))


def _one_a_person(scored: Detections) -> Detections:
    """Beside HOG, the network adds only those whom no validated HOG box covers."""
    is_hogs = np.isfinite(scored.cues.hog)
    if not is_hogs.any():
        return scored
    visible = clip(scored.boxes, scored.scene.view.size)
    is_covered = (iou(visible, visible[is_hogs & scored.is_accepted]) > SAME_IOU).any(axis=1)
    return scored[is_hogs | ~is_covered]
