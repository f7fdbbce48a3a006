"""The library."""

import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from driving import K, Robot, Walker
from street import Person

from pedbayes_ros import InputError, PeopleSensor, Status
from pedbayes_ros.core.pose import OPTICAL_IN_BODY
from pedbayes_ros.pipeline import Pipeline

ROOT = Path(__file__).parent.parent


def test_the_manuals_example_runs_without_ros(street, tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)[1]
    cv2.imwrite(str(tmp_path / "street.jpg"), street.picture([Person("dark", 1, 5)]))
    (tmp_path / "camera.yaml").write_text(f"camera_matrix: {[500, 0, 319.5, 0, 500, 239.5, 0, 0, 1]}")
    command = [sys.executable, "-c", f"import sys; sys.modules['rclpy'] = None\n{example}"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    x, _, z = map(float, re.search(r"^OK .*\((.*)\)$", printed)[1].split(","))
    assert (x, z) == pytest.approx((1, 5), abs=0.4)


def test_with_a_pose_people_are_in_its_world_and_can_be_followed(scenery):
    sensor, pose = PeopleSensor(K, camera_height_m=0.6, camera_pitch_rad=0), np.eye(4)
    pose[:3, :3], buffer = OPTICAL_IN_BODY, np.empty((480, 640, 3), np.uint8)
    for step in range(25):  # a driver fills the same array again and again
        pose[:3, 3], buffer[:] = (0.05 * step, 0, 0.6), scenery.picture(Robot(0.05 * step), [Walker("red", 6, 1)])
        seen = sensor.update(buffer, step / 10, pose)
        if step == 10:
            assert sensor.follow() == 1
    (person,) = seen.people
    assert (seen.status, seen.problem, seen.target, person.id, person.is_moving) == (Status.OK, "", 1, 1, False)
    assert person.position == pytest.approx((6, 1, 0), abs=0.35) and person.position_covariance.shape == (3, 3)


def test_without_a_calibration_people_have_boxes_and_no_metres_and_blindness_is_named(street):
    sensor, person = PeopleSensor(), Person("dark", 1, 5)
    seen = sensor.update(cv2.cvtColor(street.picture([person]), cv2.COLOR_BGR2GRAY), 0)
    assert seen.status == Status.NO_CALIBRATION and seen.people[0].position is None
    assert seen.people[0].box == pytest.approx(street.box(person), abs=15)
    seen = sensor.update(np.zeros((480, 640, 4), np.uint8), 0.1)
    assert seen.status == Status.BLIND and "black" in seen.problem


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((None, 0), "not NoneType"),
        ((np.zeros((9, 9, 3)), 0), "not float64"),
        ((np.zeros((3, 9, 9), np.uint8), 0), "BGR or grey"),
        ((np.zeros((9, 9), np.uint8), np.nan), "time_s"),
        ((np.zeros((9, 9), np.uint8), 0, np.ones((4, 4))), "a rotation"),
        ((np.zeros((9, 9), np.uint8), 0, None, np.ones((5, 4))), "height and score"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        PeopleSensor().update(*arguments)


def test_the_first_guess_is_led_to_the_library(model):
    with pytest.raises(TypeError, match="PeopleSensor"):
        Pipeline(model).update(np.zeros((9, 9, 3), np.uint8))


def test_a_blind_view_gives_unseen_points_and_a_retired_setting_only_warns():
    with pytest.warns(match="second_looks"):
        sensor = PeopleSensor(K, second_looks=10)
    seen = sensor.update(np.zeros((480, 640, 3), np.uint8), 0.0)
    assert seen.status == Status.BLIND and np.array(seen.unseen)[:, 2] == pytest.approx(1, abs=0.05)
