"""The people whom a robot meets."""

import cv2
import numpy as np
import pytest
from street import Person, row_on

from pedbayes_ros.core.boxes import rows_of
from pedbayes_ros.core.people import rings
from pedbayes_ros.core.scene import GroundSource
from pedbayes_ros.core.view import View
from pedbayes_ros.detection.network import input_size


def lying(street):
    """A picture of somebody on the ground, 2.5 m away, and their box."""
    person, window = Person("dark", 0, 2.5), np.s_[80:450, 220:420]
    standing, picture = street.picture([person]), street.picture()
    mask = np.uint8(cv2.absdiff(standing, picture).max(axis=2) > 8)[window]
    cv2.copyTo(np.rot90(standing[window]).copy(), np.rot90(mask).copy(), picture[270:470, 130:500])
    return picture, np.add(cv2.boundingRect(np.rot90(mask).copy()), (130.0, 270, 0, 0))


@pytest.mark.parametrize("who", ["dark", "red", "blue"])
@pytest.mark.parametrize(("camera_height_m", "z"), [(0.3, 0.9), (1.4, 0.9)], ids=["legs", "torso"])
def test_somebody_who_is_suddenly_right_in_front_is_one_near_detection(request, shoot, who, camera_height_m, z):
    if (who, camera_height_m) == ("blue", 0.3):
        reason = "the network scores these blurred legs at its threshold: 0.39 in floats, and 0.36 in eight bits"
        request.applymarker(pytest.mark.xfail(reason=reason))
    scene, person = shoot(camera_height_m=camera_height_m), Person(who, 0, z)
    scene.frame()
    validated = [scene.frame(person) for _ in range(3)][-1].validated
    assert len(validated) == 1 and scene.row(validated, person) == 0
    assert validated.truncated[0] and validated.position[0, 2] < 1.6
    assert validated.scene.ground.source == GroundSource.UNKNOWN


def test_somebody_who_lies_is_found_and_does_not_teach_the_ground(shoot, street):
    scene, (picture, box) = shoot(), lying(street)
    validated = [scene.show(picture) for _ in range(5)][-1].validated
    row = row_on(validated, box)
    assert validated.cues.upright[row] < 0.5 and validated.scene.ground.source == GroundSource.UNKNOWN
    assert validated.position[row, 2] == pytest.approx(2.5, rel=0.3)


@pytest.mark.parametrize(("camera_height_m", "z"), [(1.0, 3.0), (0.3, 1.3), (1.5, 1.3)], ids=["whole", "legs", "torso"])
def test_the_network_gives_the_rows_of_head_and_feet_within_their_spreads(shoot, street, camera_height_m, z):
    scene, person = shoot(camera_height_m=camera_height_m), Person("dark", 0, z)
    candidates = scene.frame(person).candidates
    row = scene.row(candidates, person)
    misses_px = rows_of(candidates.boxes)[row] - rows_of(street.box(person, camera_height_m)[None])[0]
    assert (np.abs(misses_px) < 3 * candidates.row_sigma_px[row]).all()
    assert candidates.cues.upright[row] > 0.5 and (candidates.cues.on_ground[row] > 0.5) == (camera_height_m < 1.5)


@pytest.mark.parametrize("z", [0.9, 6])
def test_with_hog_each_person_is_validated_once_and_the_near_by_the_network(shoot, z):
    scene, person = shoot({"detector": "hog"}, camera_height_m=0.5), Person("dark", 0, z)
    result = [scene.frame(person) for _ in range(3)][-1]
    assert len(result.validated) == 1 and scene.row(result.validated, person) == 0
    assert (result.validated.evidence["confidence"][0] != 0) == (z == 6)


@pytest.mark.parametrize(
    ("source_size", "scale", "min_height_px", "expected"),
    [
        ((640, 480), 1, 48, (416, 320)),
        ((640, 480), 1, 96, (224, 160)),
        ((640, 480), 0.5, 48, (224, 160)),
        ((1224, 370), 1, 48, (800, 256)),
        ((320, 240), 1, 48, (320, 256)),
    ],
    ids=["VGA", "taller people", "fewer megapixels", "wide", "a small camera"],
)
def test_the_settings_buy_range_with_the_networks_input(source_size, scale, min_height_px, expected):
    assert input_size(View(source_size, scale), min_height_px) == expected


def test_somebody_who_walks_up_until_only_legs_are_left_is_one_detection_throughout(shoot):
    scene = shoot(camera_height_m=0.4)
    counts = [len(scene.frame(Person("dark", 0, z)).validated) for z in np.arange(4, 0.7, -0.1)]
    assert set(counts[1:]) == {1}


def test_the_obstacles_hold_everybody_who_is_validated_from_the_first_frame_on_and_each_once(shoot):
    scene, people = shoot(), (Person("dark", -1.5, 6), Person("red", 1, 5))
    for result in (scene.frame(*people) for _ in range(8)):
        assert len(rings(result.people)) == 2
    missed = scene.frame(people[0])
    assert (len(missed.validated), len(missed.people)) == (1, 2)
