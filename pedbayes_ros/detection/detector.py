"""The first stage: estimates the scene, and has candidates proposed in it."""

import dataclasses
import math

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.settings import retirement
from pedbayes_ros.core.stage import Stage
from pedbayes_ros.detection.network import PersonNetwork
from pedbayes_ros.detection.proposers import Proposer
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.scene.depth import depths_in
from pedbayes_ros.scene.estimator import SceneEstimator


class Detector(Stage):
    """Whatever proposes the candidates, the ground is learnt from the person network's."""

    def __init__(
        self,
        name: str,
        network: PersonNetwork,
        proposer: Proposer,
        estimator: SceneEstimator,
        settings: DetectorSettings,
    ) -> None:
        self._name, self.network, self._settings = name, network, settings
        self.proposer, self.estimator = proposer, estimator

    @property
    def notes(self) -> list[str]:
        return [*self.proposer.notes, *self.retirements]

    @property
    def retirements(self) -> list[str]:
        return [] if self._settings.second_looks is None else [retirement("second_looks")]

    def reset(self) -> None:
        self._network_s = -math.inf
        self.estimator.reset()

    def update(self, frame: Frame, outside: Array | None = None) -> Detections:
        self.enter(frame.scene)
        scene = dataclasses.replace(self.estimator.update(frame), detector=self._name)
        self.people = Detections.of(scene)  # the network's, in the frames in which it runs
        if not frame.is_readable:
            return self.people
        if scene.time_s - self._network_s >= self.proposer.period_s:
            self.people, self._network_s = self.network.people(frame, scene), scene.time_s
        candidates = self.proposer.update(frame, scene, self.people, outside)
        if frame.depth is not None:
            candidates = candidates.with_cues(depth_m=depths_in(frame.depth, candidates))
        return candidates.replace(scene=self.estimator.learn(candidates, self.people, self.proposer.period_s))
