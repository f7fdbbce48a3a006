"""An input is believed only while the picture agrees."""

import cv2
import numpy as np
import pytest
from driving import Robot, Walker

from pedbayes_ros.core.scene import Status

PAIR = Walker("dark", 4.2, 0.9), Walker("blue", 3.4, -0.8)


def complaints(trip):
    return " | ".join(problem.text for problem in trip.pipeline.checks.problems)


def test_sound_inputs_give_no_complaint(drive):
    trip = drive()
    for step in range(25):
        trip.frame(Robot(0.03 * step, yaw=0.005 * step), *PAIR)
        assert complaints(trip) == ""


def test_a_picture_on_its_head_is_blind_and_the_remedy_is_named(drive):
    trip = drive()
    for _ in range(15):
        result = trip.frame(Robot(), image=cv2.rotate(trip.scenery.picture(Robot(), PAIR), cv2.ROTATE_180))
    assert result.people.scene.status == Status.BLIND and "image_rotation_deg=180" in complaints(trip)


def test_a_rotation_that_tf_contradicts_gives_no_positions(drive):
    trip = drive({"image_rotation_deg": 180})
    result = trip.frame(Robot(), image=cv2.rotate(trip.scenery.picture(Robot(), PAIR), cv2.ROTATE_180))
    assert result.people.scene.status == Status.NO_CALIBRATION and "tf contradicts" in complaints(trip)


def test_a_head_that_pans_while_tf_stands_still_is_named(drive):
    trip = drive()
    for step in range(30):
        trip.frame(Robot(), image=trip.scenery.picture(Robot(pan=0.03 * step)))
    assert "turns otherwise than tf" in complaints(trip)


def test_a_frozen_picture_with_a_running_clock_is_blind_once_the_robot_drives(drive):
    trip, still = drive(), drive().scenery.picture(Robot())
    for step in range(12):
        stamped = cv2.putText(still.copy(), f"08:15:{step:02}", (500, 470), 0, 0.6, (255, 255, 255))
        result = trip.frame(Robot(0.05 * step), image=stamped)
    assert result.people.scene.status == Status.BLIND and "frozen" in complaints(trip)


@pytest.mark.parametrize("factor", [1000, 0.1])
def test_depth_in_other_units_is_named_and_not_used(drive, factor):
    trip, depth = drive(), np.full((480, 640), 3.4 * factor, np.float32)
    result = [trip.frame(Robot(), PAIR[1], depth=depth) for _ in range(25)][-1]
    assert "must hold millimetres" in complaints(trip)
    assert result.people.position[0, 2] == pytest.approx(3.4, rel=0.15)


def test_a_projectors_dots_are_named(drive):
    trip = drive()
    grey = cv2.cvtColor(trip.scenery.picture(Robot(), PAIR), cv2.COLOR_BGR2GRAY) // 2
    for centre in np.random.default_rng(1).integers(0, 640, (1500, 2)).tolist():
        cv2.circle(grey, centre, 1, 235, -1)
    trip.frame(Robot(), image=cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
    assert "projector" in complaints(trip)


@pytest.mark.parametrize("odd_score", [-3, 97])
def test_one_odd_score_changes_nothing_for_good(drive, odd_score):
    probabilities = []
    for first_score in (0.95, odd_score):
        trip, boxes = drive({"detector": "external"}), drive().scenery.boxes(Robot(), PAIR)
        boxes[0, 4] = first_score
        trip.frame(Robot(), *PAIR, boxes=boxes)
        probabilities.append([trip.frame(Robot(), *PAIR) for _ in range(20)][-1].validated.probability)
    assert len(probabilities[1]) == 2 and probabilities[1] == pytest.approx(probabilities[0], abs=0.01)


def test_a_detector_whose_people_all_score_under_a_half_is_still_heard(drive):
    trip = drive({"detector": "external"})
    for step in range(25):
        boxes = trip.scenery.boxes(Robot(), PAIR) * (1, 1, 1, 1, 0.3)
        weak = [(30 + 25 * i, 20, 30, 80, 0.02 + 0.001 * ((7 * step + i) % 50)) for i in range(6)]
        result = trip.frame(Robot(), *PAIR, boxes=np.vstack([boxes, weak]))
    assert (result.validated.score > 0.2).sum() == 2
