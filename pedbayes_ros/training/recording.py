"""A labelled sequence with its candidates, which the later stages can be replayed on while they are learnt."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pedbayes_ros import recipes
from pedbayes_ros.background.mixture import Background, BackgroundSettings
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model import Model
from pedbayes_ros.datasets.playback import Outside, play
from pedbayes_ros.datasets.sequence import Labels, Sequence
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.evaluation.matching import Matching, match
from pedbayes_ros.intake.admission import Admission, AdmissionSettings
from pedbayes_ros.scene.mount import MountSettings

STILL_PX = 0.15  # of background motion a frame


@dataclass(frozen=True, eq=False)
class Recording:
    sequence: Sequence
    labels: Labels
    candidates: dict[int, Detections]  # by frame number

    @classmethod
    def of(cls, sequence: Sequence, model: Model, source: str | Path | None = None) -> "Recording":
        """`source` names a detector, or a file of another's boxes."""
        labels, candidates = read_labels(sequence), {}
        outside = Outside(source) if isinstance(source, Path) else None
        detector = recipes.detector(
            model, DetectorSettings("external" if isinstance(source, Path) else source), MountSettings()
        )
        for number, frame in _frames(sequence, "detecting"):
            candidates[number] = detector.update(frame, outside.of(number) if outside else None)
        return cls(sequence, labels, candidates)

    @property
    def is_still(self) -> bool:
        motions = np.array([found.scene.motion for found in self.candidates.values()])
        return len(motions) > 1 and bool(np.quantile(np.hypot(*np.diff(motions, axis=0)[:, :2].T), 0.8) < STILL_PX)

    def only(self, numbers: list[int]) -> "Recording":
        return dataclasses.replace(self, candidates={number: self.candidates[number] for number in numbers})

    def frames(self, task: str) -> Iterator[tuple[int, Frame, Detections]]:
        for number, frame in _frames(self.sequence, task):
            if number in self.candidates:
                yield number, frame, self.candidates[number]

    def localised(self, model: Model, static: bool) -> Iterator[tuple[int, Detections]]:
        localiser, background = recipes.localiser(model), Background(BackgroundSettings())
        for number, frame, candidates in self.frames("localising"):
            foreground = background.update(frame.image, candidates.scene) if static else None
            yield number, localiser.update(frame, candidates, foreground)

    def matched(self, boxes: dict[int, Array], confidence: Array) -> tuple[Array, Matching]:
        """Boxes in each frame's pixels as result rows, and how they match the labels."""
        numbers = np.repeat(list(boxes), [len(found) for found in boxes.values()])
        source = np.vstack([self.candidates[n].scene.view.boxes_in_source(found) for n, found in boxes.items()])
        rows = np.column_stack([numbers, np.full(len(numbers), -1), source, confidence])
        return rows, match(self.labels, rows, boxes)


def _frames(sequence: Sequence, task: str) -> Iterator[tuple[int, Frame]]:
    return play(sequence, Admission(AdmissionSettings()), task)
