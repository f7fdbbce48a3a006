"""The real nodes on the simulated street: the services, the target, and the example follower in a closed loop."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from driving import Robot, Walker, stops
from rig import PEOPLE, sees

from pedbayes_ros.ros import topics
from pedbayes_ros.ros.messages.images import stamp_of

FOLLOWER = Path(__file__).parents[2] / "examples/follow.py"
PERIOD_S, FASTEST_TURN_RAD_S = 0.2, 0.3
# Time, x and y. Twice they dart aside, faster than the robot turns.
ROUTE = np.array(
    [
        (0, 3, 0),
        (2, 3, 0),
        (16, 11, 0),
        (19, 11, 0),
        (20.6, 10.4, 3.4),
        (26, 11, 4),
        (40, 14, 11),
        (44, 14, 11),
        (45.6, 17, 9.6),
        (50, 18, 9.5),
        (60, 23, 9.5),
    ]
)
CROSSINGS = (
    ("blue", 6, (6.0, -3), (0, 1.0)),
    ("striped", 29, (15, 5.4), (-1.0, 0.3)),
    ("dark", 51, (19.6, 6.5), (0, 1.0)),
)


def target_at(time_s):
    return Walker("red", *(np.interp(time_s, ROUTE[:, 0], column) for column in ROUTE.T[1:]))


def others_at(time_s):
    return [
        Walker(who, *(start + (time_s - first_s) * np.array(velocity))) for who, first_s, start, velocity in CROSSINGS
    ]


def test_the_services_choose_a_target_who_is_sent_lost_and_let_go(rig):
    tracked, targets, camera = rig.listen(topics.TRACKED), rig.listen(topics.TARGET), rig.camera()
    rig.graph(one_process=True)
    assert not rig.call(topics.FOLLOW, id=0).success
    rig.until(sees(tracked), camera.send)
    assert "nobody has the id 5" in rig.call(topics.FOLLOW, id=5).message
    answer = rig.call(topics.FOLLOW, id=0)
    rig.until(lambda: targets and rig.value("reidentifier", "target") == str(answer.id), camera.send)
    position = targets[-1].pose.position
    assert targets[-1].header.frame_id == "lens" and np.allclose((position.x, position.z), (1, 5), atol=0.6)

    camera.people = PEOPLE[:1]
    rig.until(lambda: rig.says("reidentifier", "the target is lost"), camera.send)
    rig.until_answered(camera, tracked)
    assert stamp_of(targets[-1]) < camera.stamp_ns
    assert rig.call(topics.UNFOLLOW).success
    rig.until(lambda: rig.value("reidentifier", "target") == "none", camera.send)


def test_the_example_drives_a_robot_that_takes_stamped_commands(rig):
    commands = rig.listen(topics.Topic("cmd_vel", "geometry_msgs/TwistStamped", ""))
    rig.process(sys.executable, FOLLOWER)
    rig.until(lambda: commands)
    assert stamp_of(commands[0]) > 0


def test_the_example_follows_one_person_for_a_minute_while_others_cross_and_they_twice_leave_the_view(rig, scenery):
    commands = rig.listen(topics.Topic("cmd_vel", "geometry_msgs/Twist", ""))
    tracked, targets, clouds = (rig.listen(topic) for topic in (topics.TRACKED, topics.TARGET, topics.OBSTACLES))
    camera, robot = rig.camera(), Robot(height_m=0.9)
    rig.graph(camera_height_m=0.9, camera_pitch_rad=0, camera_roll_rad=0, one_process=True)
    # With no clock its watchdog never fires, however slow the test is.
    rig.process(sys.executable, FOLLOWER, "--ros-args", "-p", "use_sim_time:=true")

    def show():
        camera.send(scenery.picture(robot, [target_at(0)]))

    rig.until(lambda: sees(tracked, 1)() and commands and clouds, show)
    assert rig.call(topics.FOLLOW, id=0).success
    rig.until(lambda: targets, show)
    rig.until_answered(camera, clouds)
    rig.spin(0.5)

    in_view, ranges_m, crossed = [], [], set()
    for time_s in np.arange(0, 60, PERIOD_S):
        target, others = target_at(time_s), others_at(time_s)
        commands.clear()
        camera.stamp_ns += round((PERIOD_S - 0.1) * 1e9)
        camera.send(scenery.picture(robot, [target, *others]))
        rig.until(lambda: commands and camera.is_answered(clouds), period_s=0.005)

        seen = target.seen_from(robot)
        in_view.append(abs(seen.x) < 0.7 * seen.z)
        ranges_m.append(np.hypot(seen.x, seen.z))
        between = (other.seen_from(robot) for other in others)
        crossed |= {one.who for one in between if 0 < one.z < seen.z and abs(one.x / one.z - seen.x / seen.z) < 0.1}
        if camera.is_answered(targets):
            position = targets[-1].pose.position
            assert np.hypot(position.x - seen.x, position.z - seen.z) < 1.0, time_s
        speed = commands[-1].linear.x
        turn_rate = np.clip(commands[-1].angular.z, -FASTEST_TURN_RAD_S, FASTEST_TURN_RAD_S)
        assert not (stops(clouds[-1]) and speed)
        step = PERIOD_S * speed * np.array([np.cos(robot.yaw), np.sin(robot.yaw)])
        robot = replace(robot, x=robot.x + step[0], y=robot.y + step[1], yaw=robot.yaw + PERIOD_S * turn_rate)
    assert (np.diff(np.array(in_view, int)) == -1).sum() >= 2 and len(crossed) >= 2
    assert min(ranges_m) > 1.5 and max(ranges_m) < 6 and ranges_m[-1] < 3.5
    rig.until(lambda: camera.is_answered(targets))
