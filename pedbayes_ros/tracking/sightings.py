"""One frame's candidates, with all that the tracker observes of them."""

from dataclasses import dataclass, replace

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance, View
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.scene.measurement import Measurements

WEAKEST = 0.1  # the probability of a candidate that may still continue a track
ROUGHEST = 0.25  # a doubtful box is a rough one, down to this probability


@dataclass(frozen=True, eq=False)
class Sightings:
    people: Detections
    measured: Measurements
    views: list[View]

    @classmethod
    def of(cls, picture: Pyramid, scored: Detections, appearance: Appearance) -> "Sightings":
        people = scored[(scored.probability > WEAKEST) | scored.is_accepted]
        measured = Measurements.of(people)
        variances = measured.variances / np.maximum(people.probability, ROUGHEST)[:, None]
        views = appearance.views(picture, people.boxes, people.accepted().boxes, measured.upright > 0.5)
        return cls(people, replace(measured, variances=variances), views)
