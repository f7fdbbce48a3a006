"""The ground point under each person, in metres, from this frame alone."""

import numpy as np

from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.measurement import Measurements
from pedbayes_ros.scene.scale import Scale, in_camera, rescaled, scale_of
from pedbayes_ros.scene.state import States, first_states


def placed(measured: Measurements, scene: Scene) -> tuple[States, Scale]:
    states = first_states(measured, scene)
    scale = scale_of(states.mean, measured, scene)
    return rescaled(states, np.exp(scale.log_factor), scene), scale


def locate(detections: Detections) -> Detections:
    """The same, with positions and their covariances if the camera is calibrated."""
    scene = detections.scene
    if scene.camera is None or not len(detections):
        return detections
    states, scale = placed(Measurements.of(detections), scene)
    position, covariance = in_camera(states, scale.variance, scene)
    position[~scene.is_covered(detections.boxes)] = np.nan
    return detections.replace(position=position, position_covariance=covariance)
