"""People in the world, from a robot that moves."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from driving import Robot, Walker, nearest

from pedbayes_ros.core.pose import Pose, PoseSource, rotation_of
from pedbayes_ros.core.scene import GroundSource, Status
from pedbayes_ros.output.obstacles import CHI2_95
from pedbayes_ros.output.records import people_records

BOXES = {"detector": "external"}
STANDER = Walker("dark", 6, 0.8)
ADULTS = STANDER, Walker("blue", 4, -1, 1.8), Walker("striped", 8, -0.5, 1.7)
NO_TF = {"in_world": None, "on_base": None}
LEVEL = {"camera_height_m": 0.6, "camera_pitch_rad": 0, "camera_roll_rad": 0}


def weaving(step):
    return Robot(0.05 * step, 0.1 * np.sin(step / 9), 0.25 * np.sin(step / 6))


def speeds(result):
    return np.linalg.norm(result.people.velocity, axis=1)


def test_from_a_weaving_robot_a_stander_stands_a_walker_walks_and_the_ellipses_hold(drive):
    trip, inside = drive(), []
    for step in range(45):
        walker = Walker("blue", 7 - 0.03 * step, -2.2 + 0.06 * step)
        result = trip.frame(weaving(step), STANDER, walker)
        for truth, velocity in ((STANDER, (0, 0, 0)), (walker, (-0.3, 0.6, 0))) if step > 15 else ():
            one = nearest(result, truth)
            assert one["velocity"] == pytest.approx(velocity, abs=0.3) and one["is_moving"] == (truth is walker)
            miss = np.subtract(one["position"][:2], (truth.x, truth.y))
            inside.append(
                miss @ np.linalg.solve(np.reshape(one["position_covariance"], (3, 3))[:2, :2], miss) < CHI2_95
            )
            assert np.linalg.norm(miss) < 0.4
    assert np.mean(inside) >= 0.9


def test_two_people_who_close_up_in_the_picture_give_no_third(drive):
    trip = drive()
    for step in range(30, 45):
        result = trip.frame(weaving(step), STANDER, Walker("blue", 7 - 0.03 * step, -2.2 + 0.06 * step))
        assert len(result.people) == 2


def test_tracked_keeps_the_velocity_against_the_camera(drive):
    trip = drive(BOXES)
    tracked = [trip.frame(Robot(0.05 * step), STANDER) for step in range(15)][-1].tracked
    assert tracked.velocity[0] == pytest.approx((0, 0, -0.5), abs=0.1)


def test_a_head_that_pans_moves_nobody(drive):
    trip = drive(BOXES)
    for step in range(25):
        result = trip.frame(Robot(pan=0.4 * np.sin(step / 4)), STANDER)
        assert (
            nearest(result, STANDER)["position"] == pytest.approx((6, 0.8, 0), abs=0.3) and speeds(result).max() < 0.2
        )


@pytest.mark.parametrize(
    "jump",
    [
        Pose(position=np.array([0.5, 0, 0])),
        Pose(position=np.array([-30.0, 8, 0])),
        Pose(rotation_of(np.array([0, 0, 0.15]))),
    ],
    ids=["a step", "a reset", "a turn"],
)
def test_a_jump_of_tf_is_no_velocity_and_costs_no_id(drive, jump):
    trip, ids = drive(BOXES), set()
    for step in range(30):
        robot = weaving(step)
        result = trip.frame(robot, STANDER, in_world=(jump if step >= 15 else Pose()) @ robot.placement.in_world)
        ids |= set(result.people.id.tolist())
        assert step < 8 or speeds(result).max() < 0.25
    assert len(ids - {0}) == 1 and trip.pipeline.detector.estimator.odometer.jumps == 1
    assert people_records(result.people)[0]["position"] == pytest.approx(jump.to_parent(np.array([6, 0.8, 0])), abs=0.3)


def test_tf_that_is_lost_midway_gives_way_to_flow_and_the_cameras_frame(drive):
    trip, ids = drive(BOXES), set()
    for step in range(45):
        is_lost = 15 <= step < 35
        result = trip.frame(weaving(step), STANDER, **{"in_world": None} if is_lost else {})
        pose, (one,) = result.people.scene.pose, people_records(result.people)
        ids.add(one["id"])
        assert step < 8 or (speeds(result).max() < 0.3 and not one["is_moving"])
        if is_lost:
            seen = STANDER.seen_from(weaving(step))
            assert (pose.source, pose.world_frame) == (PoseSource.FLOW, "")
            assert one["position"] == pytest.approx((seen.x, 0.6, seen.z), abs=0.35)
    assert len(ids - {0}) == 1 and pose.source == PoseSource.TF


def test_without_tf_driving_straight_is_no_pitch(drive):
    trip = drive(BOXES | LEVEL)
    scene = [trip.frame(Robot(0.1 * step), **NO_TF) for step in range(40)][-1].people.scene
    assert abs(scene.ground.down[2]) < 2 * np.sqrt(scene.ground.covariance[2, 2]) * 0.6 < 0.015
    assert scene.pose.velocity == pytest.approx((0, 0, 1), abs=0.25)


def test_a_picture_that_stays_while_tf_moves_is_blind_until_it_changes(drive):
    trip = drive(BOXES | {"allow_identical_frames": True})
    still = trip.scenery.picture(Robot())

    def is_blind(x, image=still):
        return trip.frame(Robot(x), image=image).people.scene.status == Status.BLIND

    assert not any(is_blind(x) for x in (0, 0, 0, 9, 9, 9))  # one jump of tf is no motion
    assert [is_blind(x) for x in (9.02, 9.04, 9.15, 9.15, 9.15)] == [False, False, True, True, True]
    assert not is_blind(9.15, None)


@pytest.mark.parametrize("others", [(), ADULTS[:1], ADULTS], ids=["alone", "with an adult", "with three"])
def test_a_child_does_not_teach_the_ground(drive, others):
    trip, child = drive(BOXES), Walker("red", 2.5, 0.9, height_m=1.1)
    result = [trip.frame(Robot(), child, *others) for _ in range(50)][-1]
    assert result.people.scene.ground.source == GroundSource.MOUNT
    assert nearest(result, child)["position"][0] == pytest.approx(2.5, abs=0.2)
    assert result.validated.position[:, 2].min() == pytest.approx(2.5, abs=0.2)


@pytest.mark.parametrize(("people", "source"), [(ADULTS[:1], "MOUNT"), (ADULTS, "PEOPLE_AGAINST_MOUNT")])
def test_only_several_adults_overrule_a_mount_and_that_is_no_velocity(drive, people, source):
    trip = drive(BOXES)
    results = [trip.frame(Robot(), *people, on_base=Robot(height_m=1.2).mount) for _ in range(50)]
    assert results[-1].people.scene.ground.source.name == source
    assert max(speeds(result).max() for result in results) < 0.2
    assert all(nearest(results[-1], one)["position"][0] == pytest.approx(one.x, rel=0.12) for one in people)


def test_a_slope_is_still_learnt(drive):
    trip = drive(BOXES | LEVEL | {"camera_pitch_rad": 0.04})  # so the true ground falls away from the mount's
    ground = [trip.frame(Robot(), *ADULTS, **NO_TF) for _ in range(60)][-1].people.scene.ground
    assert ground.source == GroundSource.MOUNT and abs(ground.down[2]) < 0.02


def test_a_base_that_stands_a_little_above_the_floor_is_learnt_without_a_warning(drive):
    trip = drive(BOXES)
    result = [trip.frame(Robot(), *ADULTS, on_base=Robot(height_m=0.48).mount) for _ in range(60)][-1]
    assert result.people.scene.ground.source == GroundSource.MOUNT and not trip.pipeline.checks.problems
    assert sorted(result.people.position[:, 2]) == pytest.approx(sorted(one.x for one in ADULTS), rel=0.07)


def test_a_placeholder_height_is_no_mount_and_a_typed_one_wins(drive):
    placeholder = {"on_base": Robot(height_m=0.01).mount}
    assert drive(BOXES).frame(Robot(), **placeholder).people.scene.ground.source == GroundSource.UNKNOWN
    assert drive(BOXES | {"camera_height_m": 0.9}).frame(Robot()).people.scene.ground.camera_height_m == pytest.approx(
        0.9
    )


def test_one_persons_height_is_not_counted_again_through_the_ground_that_they_taught(drive):
    trip = drive(BOXES)
    results = [trip.frame(Robot(), STANDER, **NO_TF) for _ in range(60)]
    first, last = (np.sqrt(results[n].people.position_covariance[0, 2, 2]) for n in (0, -1))
    assert results[-1].people.scene.ground.source == GroundSource.PEOPLE and last > 0.85 * first


def test_a_late_calibration_starts_with_no_ground(drive):
    trip = drive(BOXES)
    guessed = [trip.frame(Robot(), *ADULTS, info=None, **NO_TF) for _ in range(10)][-1].people
    assert guessed.scene.ground.source == GroundSource.PEOPLE and not len(guessed)
    assert trip.frame(Robot(), **NO_TF).people.scene.ground.source == GroundSource.UNKNOWN


def test_somebody_who_lies_is_placed_where_they_touch_the_ground_and_their_ring_covers_them(drive):
    trip, robot = drive(BOXES), Robot()
    lying = np.array([[320 - 146, 340 - 66, 292, 66, 0.9]])  # 1.75 by 0.4 m, 3 m ahead
    (one,) = people_records([trip.frame(robot, boxes=lying) for _ in range(8)][-1].people)
    assert one["position"] == pytest.approx((3, 0, 0), abs=0.2) and 0.87 < one["radius_m"] < 1.1 and not one["height_m"]


@pytest.mark.parametrize("spoil", ["nothing", "holes", "an occluder", "no depth on them"])
def test_depth_places_a_short_person_and_its_faults_do_no_harm(drive, spoil):
    trip, robot, short = drive(BOXES), Robot(), Walker("dark", 4, 0, height_m=1.55)
    depth = np.full((480, 640), 9, np.float32)
    left, top, width, height = trip.scenery.boxes(robot, [short])[0, :4].astype(int)
    body = depth[top : top + height, left + width // 6 : left + 5 * width // 6]
    body[:] = np.nan if spoil == "no depth on them" else 4
    if spoil == "holes":
        depth[np.random.default_rng(0).random(depth.shape) < 0.5] = np.nan
    elif spoil == "an occluder":
        body[height * 2 // 5 :] = 2.6
    result = [
        trip.frame(robot, short, depth=cv2.resize(depth, (320, 240), interpolation=0), **NO_TF) for _ in range(8)
    ][-1]
    expected_m = 4 * 1.75 / 1.55 if spoil == "no depth on them" else 4
    assert result.people.position[0, 2] == pytest.approx(expected_m, abs=0.2)
    assert result.validated.position[0, 2] == pytest.approx(expected_m, abs=0.2)


def test_min_probability_reaches_validated_the_tracker_and_the_people(drive):
    for least, count in ((0.3, 1), (0.5, 0)):
        trip = drive(BOXES | {"min_probability": least})
        doubtful = np.array([[200, 200, 240, 140, 0.4]])
        result = [trip.frame(Robot(), boxes=doubtful) for _ in range(8)][-1]
        assert (len(result.validated), len(result.tracked), len(result.people)) == (count,) * 3


def test_ids_return_after_the_robot_has_turned_its_back_and_a_stranger_gets_a_new_one(drive):
    trip = drive(BOXES)
    before = Walker("red", 4, 1), Walker("blue", 4, -1), Walker("striped", 6, 0)
    after = replace(before[0], y=-1), replace(before[1], y=1), Walker("dark", 6, 0)
    first = [trip.frame(Robot(), *before) for _ in range(12)][-1]
    for yaw in [*np.arange(0, 2, 0.2), *[2] * 30]:
        trip.frame(Robot(yaw=yaw), *before)
    last = [trip.frame(Robot(yaw=max(yaw, 0)), *after) for yaw in np.arange(2, -2, -0.2)][-1]
    old, new = ([nearest(result, one)["id"] for one in people] for result, people in ((first, before), (last, after)))
    assert new[:2] == old[:2] and new[2] not in (0, *old)


def test_the_only_person_in_a_room_who_walks_out_at_the_side_is_known_when_they_return(drive):
    trip = drive(BOXES)
    first = [trip.frame(Robot(), Walker("red", 4, y)) for y in np.arange(0, 3.5, 0.1)][15].people.id
    for _ in range(5):
        trip.time_s += 4
        trip.frame(Robot())
    assert [trip.frame(Robot(), Walker("red", 3, y)) for y in np.arange(2.2, 0, -0.1)][-1].people.id == first
