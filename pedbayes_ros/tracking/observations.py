"""One frame's candidates, with all that the tracker observes of them."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance
from pedbayes_ros.appearance.likeness import View
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.scene.measurement import Measurements

WEAKEST = 0.1  # the probability of a candidate that may still continue a track


@dataclass(frozen=True, eq=False)
class Observations:
    frame: Frame
    people: Detections
    measured: Measurements
    views: list[View]
    validated_boxes: Array

    @classmethod
    def of(cls, frame: Frame, scored: Detections, appearance: Appearance) -> "Observations":
        """A doubtful box is a rough one."""
        people = scored[(scored.probability > WEAKEST) | scored.is_accepted]
        measured = Measurements.of(people)
        variances = measured.variances / np.maximum(people.probability, WEAKEST)[:, None]
        validated = people.boxes[people.is_accepted]
        views = appearance.views(frame.pyramid, people.boxes, validated, measured.upright > 0.5)
        return cls(frame, people, measured.replace(variances=variances), views, validated)
