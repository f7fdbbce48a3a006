"""The people whom a robot meets."""

import cv2
import numpy as np
import pytest
from street import Person, row_on

from benchmarks.near import figures_of, shown_to
from pedbayes_ros.core.scene import GroundSource
from pedbayes_ros.output.obstacles import rings
from pedbayes_ros.pipeline import Pipeline


def lying(street):
    """A picture of somebody on the ground, 2.5 m away, and their box."""
    person, window = Person("dark", 0, 2.5), np.s_[80:450, 220:420]
    standing, picture = street.picture([person]), street.picture()
    mask = np.uint8(cv2.absdiff(standing, picture).max(axis=2) > 8)[window]
    cv2.copyTo(np.rot90(standing[window]).copy(), np.rot90(mask).copy(), picture[270:470, 130:500])
    return picture, np.add(cv2.boundingRect(np.rot90(mask).copy()), (130.0, 270, 0, 0))


@pytest.mark.parametrize("who", ["dark", "red", "blue"])
@pytest.mark.parametrize(("camera_height_m", "z"), [(0.3, 0.9), (1.4, 0.9)], ids=["legs", "torso"])
def test_somebody_who_is_suddenly_right_in_front_is_one_near_detection(shoot, who, camera_height_m, z):
    scene, person = shoot(camera_height_m=camera_height_m), Person(who, 0, z)
    scene.frame()
    validated = [scene.frame(person) for _ in range(3)][-1].validated
    assert len(validated) == 1 and scene.row(validated, person) == 0
    assert validated.truncated[0] and validated.position[0, 2] < 1.6
    assert validated.scene.ground.source == GroundSource.UNKNOWN


def test_somebody_who_lies_is_found_by_the_near_edge_alone_and_does_not_teach_the_ground(shoot, street):
    scene, (picture, box) = shoot(), lying(street)
    validated = [scene.show(picture) for _ in range(5)][-1].validated
    row = row_on(validated, box)
    assert [name for name, ratios in validated.evidence.items() if ratios[row]] == ["near"]
    assert validated.cues.head[row] < 0.5 and validated.scene.ground.source == GroundSource.UNKNOWN
    assert validated.position[row, 2] == pytest.approx(2.5, rel=0.3)


@pytest.mark.parametrize(
    ("camera_height_m", "z", "head", "on_ground"),
    [(1.0, 3.0, True, True), (0.3, 1.1, False, True), (1.5, 1.1, True, False)],
    ids=["whole", "legs", "torso"],
)
def test_it_says_whether_the_top_is_a_head_and_the_bottom_on_the_ground(shoot, camera_height_m, z, head, on_ground):
    scene, person = shoot(camera_height_m=camera_height_m), Person("dark", 0, z)
    validated = [scene.frame(person) for _ in range(3)][-1].validated
    row = scene.row(validated, person)
    assert (validated.cues.head[row] > 0.5, validated.cues.on_ground[row] > 0.5) == (head, on_ground)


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


def test_a_floor_on_real_stills(data, model):
    detect = shown_to(Pipeline(model), frames=2)
    figures = {group.name: figures_of(group, detect) for group in sorted((data / "near").iterdir())}
    recalls, false_alarms = np.array(list(figures.values())).T
    assert np.nanmean(recalls) >= 80 and np.nanmin(recalls) >= 58, figures
    assert false_alarms.mean() <= 0.22 and figures["nobody"][1] <= 0.25, figures
