"""The filter's mathematics."""

import dataclasses

import numpy as np
import pytest

from pedbayes_ros.core.camera import Camera
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.pose import CameraPose, Pose, rotation_of
from pedbayes_ros.core.scene import Ground, GroundSource, Scene
from pedbayes_ros.core.view import View
from pedbayes_ros.scene.measurement import Measurements
from pedbayes_ros.scene.scale import rescaled
from pedbayes_ros.scene.state import DIMENSIONS, expected, first_states
from pedbayes_ros.tracking import filter as kalman
from pedbayes_ros.tracking.projection import boxes_of, shapes_of

LENSES = [Camera(500, 500, 320, 240), Camera(400, 400, 320, 240, "plumb_bob", (-0.2, 0.05, 0, 0, 0))]
LENSES += [Camera(300, 300, 320, 240, "equidistant", (0.02, -0.01, 0, 0))]
BOXES = np.array([[100, 120, 60, 170], [400, 200, 90, 230], [300, 30, 40, 100.0]])


def scene_with(camera=LENSES[0], pitch=0.3):
    down = rotation_of(np.array([pitch, 0, 0.05])) @ (0, 1, 0)
    pose = CameraPose(Pose(rotation_of(np.array([0.3, -1, 0.2])), np.array([5.0, -2, 1])), np.array([0.5, 0, 0.2]))
    return Scene(
        View((640, 480)), camera=camera, ground=Ground(down / 2, 1e-6 * np.eye(3), GroundSource.MOUNT), pose=pose
    )


def first(scene, boxes=BOXES):
    measured = Measurements.of(Detections.of(scene, boxes, np.ones(len(boxes))))
    return measured, first_states(measured, scene)


def test_the_jacobian_is_the_derivative_of_the_expected_measurements():
    scene = scene_with()
    mean = first(scene)[1].mean
    values, jacobian = expected(mean, scene)
    slopes = [(expected(mean + 1e-6 * step, scene)[0] - values) / 1e-6 for step in np.eye(DIMENSIONS)]
    assert np.stack(slopes, axis=-1) == pytest.approx(jacobian, abs=1e-4)


@pytest.mark.parametrize("camera", LENSES, ids=["pinhole", "barrel", "fisheye"])
@pytest.mark.parametrize("pitch", [0, 0.4])
def test_a_first_state_leads_back_to_its_box(camera, pitch):
    scene = scene_with(camera, pitch)
    measured, states = first(scene)
    assert boxes_of(states.mean, shapes_of(states.mean, measured, scene), scene) == pytest.approx(BOXES, abs=6)


def test_a_change_of_scale_changes_no_angle():
    scene = scene_with()
    states = first(scene)[1]
    larger = rescaled(states, np.array([0.6, 1.1, 2]), scene)
    assert expected(larger.mean, scene)[0] == pytest.approx(expected(states.mean, scene)[0])


def test_a_row_beyond_the_border_is_measured_as_surely_as_the_detector_states():
    scene, box = scene_with(pitch=0), np.array([[300, -200, 100, 500.0]])
    sure, vague = (
        Measurements.of(Detections.of(scene, box, [1]).replace(row_sigma_px=np.array([[sigma_px, 5]])))
        for sigma_px in (5, 80)
    )
    assert sure.stature == pytest.approx([1], rel=0.02) and vague.values == pytest.approx(sure.values)
    assert vague.variances[0, 1] > 20 * sure.variances[0, 1] and vague.variances[0, 2] == sure.variances[0, 2]


def test_covariances_stay_positive_over_a_long_run_with_gaps():
    scene, rng = scene_with(), np.random.default_rng(0)
    beliefs = kalman.started(first(scene)[1], scene)
    for step_s in rng.choice([0.001, 0.03, 0.1, 4], 400):
        earlier, scene = scene, dataclasses.replace(scene, time_s=scene.time_s + step_s)
        beliefs = kalman.predicted(beliefs, scene, earlier)
        beliefs = kalman.corrected(beliefs, first(scene, BOXES + rng.normal(0, 2, BOXES.shape))[0], scene)
    assert np.linalg.eigvalsh(beliefs.modes.covariance).min() > -1e-9 and np.isfinite(beliefs.modes.mean).all()
