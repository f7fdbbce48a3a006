"""Only what is seen to be empty is free."""

import numpy as np
import pytest
from driving import Robot, Walker

from benchmarks.promise import violations
from benchmarks.spoilers import noisy
from pedbayes_ros.core.scene import Status
from pedbayes_ros.output.obstacles import obstacles
from pedbayes_ros.output.records import people_records

BOXES = {"detector": "external"}


def clearance_m(result, robot):
    """From the robot to the nearest obstacle."""
    points = result.people.scene.to_world.to_parent(obstacles(result.people))
    return np.linalg.norm(points[:, :2] - (robot.x, robot.y), axis=1).min(initial=np.inf)


def walk_up(trip, robot, end_m, height_m=1.75, y=0.0):
    for x in np.arange(3.2, end_m, -0.1):
        trip.frame(robot, Walker("blue", x, y, height_m))


@pytest.mark.parametrize("seed", range(30))
def test_in_a_random_scene_nobody_near_is_absent_and_an_empty_place_is_freed(scenery, model, seed):
    assert violations(seed, scenery, model, with_pictures=False) == ([], [])


@pytest.mark.parametrize("seed", [29, 88])
def test_a_child_who_sinks_below_the_picture_is_not_moved_away(scenery, model, seed):
    assert violations(seed, scenery, model, with_pictures=True) == ([], [])


@pytest.mark.parametrize(
    ("mount_m", "end_m", "height_m"), [(0.5, 0.3, 1.8), (1.35, 0.45, 0.9)], ids=["at the lens", "under the camera"]
)
def test_somebody_ahead_who_cannot_be_seen_is_held_until_hold_ahead_s(drive, mount_m, end_m, height_m):
    trip, robot = drive(BOXES | {"hold_s": 1, "hold_ahead_s": 7}), Robot(height_m=mount_m)
    walk_up(trip, robot, end_m, height_m)
    clearances_m = [clearance_m(trip.frame(robot), robot) for _ in range(80)]
    assert max(clearances_m[:55]) < 1.2 and clearances_m[-1] == np.inf


def test_somebody_who_stops_at_the_lens_with_one_side_cut_leaves_no_ghost(drive):
    trip, robot = drive(BOXES), Robot(height_m=1.3)
    for x in [*np.arange(3, 0.45, -0.11), *[0.45] * 20, *np.arange(0.45, 3.5, 0.11)]:
        result = trip.frame(robot, Walker("dark", x, 0.1))
    assert result.people.id.tolist() == [1]


def test_a_cover_on_one_side_frees_nobody_behind_it(drive):
    trip, near = drive(BOXES | {"hold_s": 1}), Walker("dark", 1.6, 0.65)
    for _ in range(8):
        trip.frame(Robot(), near)
    for _ in range(40):
        covered = trip.scenery.picture(Robot())
        covered[:, :220] = noisy(np.full((480, 220, 3), 18), 1)
        result = trip.frame(Robot(), image=covered)
    assert result.people.scene.status == Status.OK and result.people.is_held.tolist() == [True]


def test_a_box_on_what_blinds_the_camera_holds_nobody_once_that_is_gone(drive):
    trip, black = drive(BOXES), np.zeros((480, 640, 3), np.uint8)
    for _ in range(20):
        trip.frame(Robot(), Walker("dark", 0.4, 0), image=black)
    assert clearance_m([trip.frame(Robot()) for _ in range(3)][-1], Robot()) == np.inf


def test_a_reset_is_no_observation(drive):
    trip = drive(BOXES | {"hold_s": 3})
    walk_up(trip, Robot(), 0.3)
    trip.frame(Robot())
    trip.time_s += 40
    results = [trip.frame(Robot()) for _ in range(35)]
    assert not len(results[0].people) and clearance_m(results[25], Robot()) < 1
    assert clearance_m(results[-1], Robot()) == np.inf


def test_a_blind_view_is_a_line_ahead_and_leaves_the_way_back(drive):
    result = drive().frame(Robot(), image=np.zeros((480, 640, 3), np.uint8))
    points = obstacles(result.people)
    assert points[:, 2] == pytest.approx(1) and np.diff(points[:, 0]) == pytest.approx(0.05)
    assert points[0, 0] < -0.55 and points[-1, 0] > 0.55


def test_a_toddler_whose_feet_are_under_the_picture_is_covered_at_their_own_range(drive):
    trip, robot = drive(BOXES), Robot(height_m=0.8)
    result = [trip.frame(robot, Walker("red", 1.3, 0, height_m=0.95)) for _ in range(10)][-1]
    assert clearance_m(result, robot) < 1.4


def test_children_do_not_overrule_a_mount(drive):
    children = [Walker(who, 3 + y, y, 1.05) for who, y in (("red", -0.9), ("blue", 0.1), ("dark", 1.3))]
    trip = drive(BOXES)
    result = [trip.frame(Robot(), *children) for _ in range(60)][-1]
    assert sorted(result.people.position[:, 2]) == pytest.approx([child.x for child in children], rel=0.1)


@pytest.mark.parametrize(("is_lying", "posture"), [(False, "standing"), (True, "lying")])
def test_the_posture_is_told(drive, is_lying, posture):
    trip = drive()
    result = [trip.frame(Robot(), Walker("blue", 3.5, 0, is_lying=is_lying)) for _ in range(5)][-1]
    assert [one["posture"] for one in people_records(result.people)] == [posture]


def test_a_cut_box_of_another_detector_tells_no_posture(drive):
    assert drive(BOXES).frame(Robot(), Walker("blue", 1, 0)).people.posture.tolist() == ["unknown"]


@pytest.mark.parametrize(
    "walker", [Walker("red", 4, 0.1, 1.0), Walker("dark", 4, 0, is_lying=True)], ids=["child", "lying"]
)
def test_the_obstacle_does_not_recede_from_a_robot_that_has_stopped_for_it(drive, walker):
    trip, robot = drive(), Robot(height_m=1.1)
    while clearance_m(trip.frame(robot, walker), robot) > 1.45:
        robot = Robot(robot.x + 0.04, height_m=1.1)
    assert max(clearance_m(trip.frame(robot, walker), robot) for _ in range(60)) < 1.5


def test_depth_beats_the_typical_height(drive):
    trip, child = drive(BOXES), Walker("red", 2.2, 0, height_m=1.0)
    depth = np.full((480, 640), 2.2, np.float32)
    result = [trip.frame(Robot(), child, depth=depth, on_base=None) for _ in range(10)][-1]
    assert result.people.position[0, 2] == pytest.approx(2.2, rel=0.05)
