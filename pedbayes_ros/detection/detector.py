"""The first stage: surveys the scene, and has candidates proposed in it."""

import dataclasses
from collections.abc import Sequence

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Status
from pedbayes_ros.core.stage import Stage
from pedbayes_ros.detection.proposer import Proposer
from pedbayes_ros.scene.depth import depths_in
from pedbayes_ros.scene.surveyor import Surveyor


class Detector(Stage):
    def __init__(self, name: str, proposer: Proposer, surveyor: Surveyor) -> None:
        self._name, self._proposer, self.surveyor = name, proposer, surveyor

    @property
    def notes(self) -> Sequence[str]:
        return self._proposer.notes

    @property
    def problem(self) -> str:
        return self._proposer.problem

    def reset(self) -> None:
        self._proposer.reset()
        self.surveyor.reset()

    def update(self, frame: Frame, outside: Array | None = None) -> Detections:
        self.enter(frame.scene)
        scene = dataclasses.replace(self.surveyor.update(frame), detector=self._name)
        if scene.status == Status.BLIND:
            return Detections.of(scene)
        candidates = self._proposer.update(frame, scene, outside)
        if frame.depth is not None:
            candidates = candidates.with_cues(depths=depths_in(frame.depth, candidates))
        return candidates.replace(scene=self.surveyor.learn(candidates))
