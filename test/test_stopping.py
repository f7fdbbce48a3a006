"""The robot stops for people: the real cloud, against the shipped stop zone."""

import numpy as np
import pytest
from driving import Robot, Walker, stops

pytest.importorskip("pedbayes_ros.msg", reason="needs the built messages: `make test` builds them")

from pedbayes_ros.output.obstacles import obstacles
from pedbayes_ros.ros.messages.images import header_of
from pedbayes_ros.ros.messages.standard import point_cloud

BOXES = {"detector": "external"}


def is_stopped(result):
    return stops(point_cloud(obstacles(result.people), result.people.scene, header_of(0, "lens")))


def stand(trip, robot, *walkers, frames=5, **options):
    return [trip.frame(robot, *walkers, **options) for _ in range(frames)]


@pytest.mark.parametrize(("who", "height_m"), [("dark", 0.3), ("blue", 0.8), ("red", 1.4)])
def test_somebody_who_walks_up_to_half_a_metre_stops_it_until_they_have_gone(drive, who, height_m):
    trip, robot = drive(), Robot(height_m=height_m)
    ranges = [*np.arange(3.5, 0.5, -0.1), *[0.5] * 15, *np.arange(0.5, 4.8, 0.12)]
    for x in ranges:
        stopped = is_stopped(trip.frame(robot, Walker(who, x, 0)))
        assert stopped or x > 1.4
        assert not stopped or x < 4


def test_it_stops_before_a_child_whom_it_drives_up_to(drive):
    trip, child = drive(), Walker("red", 3.5, 0, height_m=1.1)
    for x in np.arange(0, 2.5, 0.08):
        result = trip.frame(Robot(x), child)
        assert is_stopped(result) or child.x - x > 1.5
    assert result.people.height_m == pytest.approx([1.1], abs=0.12)


def test_whoever_it_turns_away_from_is_held_for_hold_s_and_is_not_on_tracked(drive):
    trip, near = drive({"hold_s": 2}), Walker("dark", 1.2, 0)
    stand(trip, Robot(), near)
    turning = [trip.frame(Robot(yaw=min(0.1 * step, 1.5)), near) for step in range(35)]
    assert all(map(is_stopped, turning[:23])) and not is_stopped(turning[-1])
    assert not len(turning[15].tracked) and turning[15].people.seconds_since_seen[0] > 0.5


def test_somebody_who_comes_too_near_to_be_detected_is_not_carried_through_the_robot(drive):
    trip = drive(BOXES)
    for x in np.arange(2.5, 0.45, -0.12):
        trip.frame(Robot(), Walker("dark", x, 0))
    assert all(map(is_stopped, stand(trip, Robot(), frames=45)))


def test_a_place_that_is_seen_to_be_empty_lets_it_go_before_hold_s(drive):
    trip = drive(BOXES)
    stand(trip, Robot(), Walker("dark", 1.3, 0))
    empty = stand(trip, Robot(), frames=25)
    assert is_stopped(empty[4]) and not is_stopped(empty[-1])


def test_somebody_who_walks_out_at_the_side_is_followed_on_and_let_go_before_hold_s(drive):
    trip = drive(BOXES)
    stopped = {
        round(y, 1): is_stopped(trip.frame(Robot(), Walker("dark", 1.1, y))) for y in np.arange(0.5, -4.65, -0.1)
    }
    assert stopped[-0.3] and stopped[-1.0] and not stopped[-4.6]


def test_somebody_who_was_never_confirmed_is_an_obstacle_while_validated_and_is_not_held(drive):
    trip = drive(BOXES)
    glimpse = trip.frame(Robot(), boxes=np.array([[220, 0, 200, 480, 0.6]]))
    assert glimpse.people.id.tolist() == [0] and is_stopped(glimpse)
    assert not is_stopped(trip.frame(Robot()))


@pytest.mark.xfail(
    strict=True, reason="the person network scores the backdrop's hard vertical seam 0.5, for two frames"
)
def test_an_empty_street_never_stops_it(drive):
    trip = drive()
    assert not any(is_stopped(trip.frame(Robot(0.05 * step, yaw=0.15 * step))) for step in range(42))


def test_past_that_seam_it_never_does(drive):
    trip = drive()
    assert not any(is_stopped(trip.frame(Robot(0.05 * step, yaw=0.15 * step))) for step in range(3, 42))
