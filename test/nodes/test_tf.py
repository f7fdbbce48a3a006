"""The nodes with the real tf2_ros."""

import numpy as np
import pytest
from driving import Odometry, Robot, Walker, stops

from pedbayes_ros.ros import topics

pytest.importorskip("tf2_ros", reason="needs ROS's tf2_ros")


def in_odom(people):
    return lambda: people and people[-1].header.frame_id == "odom" and people[-1].people


def test_people_and_markers_are_in_odom_through_a_loss_of_tf_and_a_lap_of_a_bag(rig, scenery):
    people, markers, camera = rig.listen(topics.PEOPLE), rig.listen(topics.MARKERS), rig.camera()
    odometry, stander = Odometry(rig, camera, scenery), Walker("dark", 6, 0.8)
    rig.graph()
    rig.until(lambda: in_odom(people)() and markers, lambda: odometry.send(Robot(), stander))
    for step in range(20):
        odometry.send(robot := Robot(0.05 * step, yaw=0.2 * np.sin(step / 5)), stander)
        rig.until_answered(camera, people)
    (one,) = people[-1].people
    assert (one.position.x, one.position.y, one.position.z) == pytest.approx((6, 0.8, 0), abs=0.35)
    assert not one.is_moving
    assert markers[-1].markers[0].header.frame_id == "odom" and rig.value("detector", "ground").startswith("mount")

    rig.until(lambda: rig.says("detector", "or has stopped"), lambda: odometry.send(robot, stander, has_tf=False))
    assert people[-1].header.frame_id == "lens" and people[-1].people[0].id == one.id
    camera.stamp_ns -= 60 * 10**9
    rig.until(in_odom(people), lambda: odometry.send(Robot(), stander))


def test_somebody_near_is_held_in_the_cloud_when_the_robot_turns_away(rig, scenery):
    people, clouds, camera = rig.listen(topics.PEOPLE), rig.listen(topics.OBSTACLES), rig.camera()
    odometry, near = Odometry(rig, camera, scenery), Walker("dark", 1.2, 0)
    rig.graph()
    rig.until(lambda: in_odom(people)() and clouds, lambda: odometry.send(Robot(), near))
    for step in range(30):
        odometry.send(Robot(yaw=min(0.1 * step, 1.5)), near)
        rig.until_answered(camera, clouds)
        assert stops(clouds[-1])


def test_with_a_body_frame_the_cloud_and_the_positions_are_in_its_axes(rig, scenery):
    people, clouds, validated = (rig.listen(topic) for topic in (topics.PEOPLE, topics.OBSTACLES, topics.VALIDATED))
    odometry = Odometry(rig, camera := rig.camera(), scenery, "camera_link")
    rig.graph()
    rig.until(lambda: in_odom(people)() and clouds and validated, lambda: odometry.send(Robot(), Walker("dark", 4, 1)))
    odometry.send(Robot(), Walker("dark", 4, 1))
    rig.until_answered(camera, clouds, validated)
    position = max(validated[-1].detections, key=lambda one: one.probability).position
    assert (position.x, position.y, position.z) == pytest.approx((4, 1, -0.6), abs=0.3)
    rings = np.frombuffer(clouds[-1].data, "<f4").reshape(-1, 24, 3)
    assert np.linalg.norm(rings.mean(axis=1) - (4, 1, -0.3), axis=1).min() < 0.4
