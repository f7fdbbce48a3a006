"""The third stage: the probability that each candidate is a person, and where they stand."""

import numpy as np
from scipy.special import expit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.model import Model
from pedbayes_ros.scene.position import locate
from pedbayes_ros.validation.features import History, frame_features, paper_features
from pedbayes_ros.validation.network import Network


class Validator:
    def __init__(self, model: Model) -> None:
        self._model, self._history = model, History()
        self._networks = {name: Network(model, name) for name in model.networks}

    def reset(self) -> None:
        self._history.reset()

    def update(self, localised: Detections) -> Detections:
        if not len(localised):
            return localised
        network = self._networks[self._model.network_name(localised.scene.detector)]
        evidence = network.evidence(self.features(localised))
        log_odds = sum(evidence.values(), np.full(len(localised), network.prior_log_odds))
        return locate(localised.replace(probability=expit(log_odds), evidence=evidence, cues={}))

    def features(self, localised: Detections) -> dict[str, Array]:
        if self._model.recipe == "paper":
            return paper_features(localised)
        return frame_features(localised) | self._history.update(localised)
