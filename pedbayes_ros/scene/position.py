"""The ground point under each person, in metres, from this frame alone."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.scene.body import CROWD_SIGMA
from pedbayes_ros.scene.depth import with_depth
from pedbayes_ros.scene.outline import Outlines
from pedbayes_ros.scene.scale import in_camera, rescaled, scale_of
from pedbayes_ros.scene.state import POSITION, LinesOfSight, States, first_states


@dataclass(frozen=True, eq=False)
class Placed:
    outlines: Outlines
    states: States  # in metres
    scale_variance: Array

    @classmethod
    def of(cls, detections: Detections) -> "Placed":
        scene, seen = detections.scene, Outlines.of(detections)
        states = first_states(seen, scene)
        scale = scale_of(states, seen, scene)
        range_m = LinesOfSight.to(states.mean[:, POSITION], scene).range_m * scale.factors()
        outlines = with_depth(seen, detections, range_m, scale.variance + CROWD_SIGMA**2)
        if outlines is not seen:
            scale = scale_of(states, outlines, scene)
        return cls(outlines, rescaled(states, scale.factors(), scene), scale.variance)


def locate(detections: Detections) -> Detections:
    """The same, with positions and their covariances if the camera is calibrated."""
    if detections.scene.camera is None or not len(detections):
        return detections
    placed = Placed.of(detections)
    position, covariance = in_camera(placed.states, placed.scale_variance, detections.scene)
    position[~detections.scene.is_covered(detections.boxes)] = np.nan
    return detections.replace(position=position, position_covariance=covariance)
