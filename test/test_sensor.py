"""The library."""

import re
import subprocess
import sys
from datetime import datetime, timedelta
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
GREY = np.zeros((9, 9), np.uint8)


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
        ((GREY, np.nan), "time_s"),
        ((GREY, 0, np.ones((4, 4))), "a rotation"),
        ((GREY, "12:00"), "time_s"),
        ((GREY, 1_790_000_000_000), "number of seconds"),
        ((GREY, 0, np.diag([1, 1, -1, 1])), "a rotation"),
        ((GREY, 0, np.eye(4) + np.eye(4, k=-3)), "in its last column"),
        ((GREY, 0, "odom"), "4x4"),
        ((GREY, 0, None, np.ones((1, 5))), 'detector="external"'),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        PeopleSensor().update(*arguments)


@pytest.mark.parametrize("boxes", [np.ones((5, 4)), [{"left": 1}], [[1, 2, 3, 4, 0.5], [1, 2]]])
def test_boxes_that_are_no_rows_of_five_numbers_are_refused(boxes):
    with pytest.raises(InputError, match="height and score"):
        PeopleSensor(detector="external").update(GREY, 0, boxes=boxes)


@pytest.mark.parametrize(
    "time_at",
    [
        lambda ms: timedelta(milliseconds=ms),
        lambda ms: datetime(2027, 1, 1) + timedelta(milliseconds=ms),
        lambda ms: np.datetime64("2027-01-01") + np.timedelta64(ms, "ms"),
        lambda ms: np.float32(ms / 1000),
    ],
    ids=["timedelta", "datetime", "datetime64", "float32"],
)
def test_each_kind_of_time_gives_a_walkers_speed(street, time_at):
    sensor = PeopleSensor(K)
    for step in range(15):
        seen = sensor.update(street.picture([Person("blue", -1 + 0.1 * step, 6)]), time_at(100 * step))
    assert seen.people[0].velocity[0] == pytest.approx(1, abs=0.2) and not seen.problem


def test_times_in_milliseconds_and_poses_in_millimetres_are_named(scenery):
    in_ms, in_mm, pose = PeopleSensor(K), PeopleSensor(K), np.eye(4)
    for step in range(6):
        pose[:3, :3], pose[:3, 3] = OPTICAL_IN_BODY, (30 * step, 0, 600)
        picture = scenery.picture(Robot(0.03 * step), [Walker("red", 4, 0)])
        by_time, by_pose = in_ms.update(picture, 100 * step), in_mm.update(picture, step / 10, pose)
    assert "must be in seconds" in by_time.problem
    assert "in metres" in by_pose.problem and by_pose.status == Status.BLIND


def test_the_first_guess_is_led_to_the_library(model):
    with pytest.raises(TypeError, match="PeopleSensor"):
        Pipeline(model).update(np.zeros((9, 9, 3), np.uint8))


def test_a_blind_view_gives_unseen_points_and_a_retired_setting_only_warns():
    with pytest.warns(match="second_looks"):
        sensor = PeopleSensor(K, second_looks=10)
    seen = sensor.update(np.zeros((480, 640, 3), np.uint8), 0.0)
    assert seen.status == Status.BLIND and np.array(seen.unseen)[:, 2] == pytest.approx(1, abs=0.05)
