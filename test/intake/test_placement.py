"""What is made of a tf tree, here a bag's."""

from types import SimpleNamespace as Message

import numpy as np
import pytest
from street import INFO

from pedbayes_ros.core.pose import OPTICAL_IN_BODY
from pedbayes_ros.datasets.transforms import TransformTree
from pedbayes_ros.intake.admission import Admission, AdmissionSettings
from pedbayes_ros.intake.placement import FrameSettings, Locator

STILL, OPTICAL = (0, 0, 0, 1), (-0.5, 0.5, -0.5, 0.5)


def yawed(angle):
    return 0, 0, np.sin(angle / 2), np.cos(angle / 2)


def add(tree, parent, child, shift=(0, 0, 0), turn=STILL, time_s=None):
    stamp = Message(sec=0, nanosec=round((time_s or 0) * 1e9))
    transform = Message(translation=Message(**dict(zip("xyz", shift, strict=True))))
    transform.rotation = Message(**dict(zip("xyzw", turn, strict=True)))
    stamped = Message(header=Message(stamp=stamp, frame_id=parent), child_frame_id=child, transform=transform)
    tree.add(Message(transforms=[stamped]), is_static=time_s is None)


def robot(base="base_link", base_z=0.0):
    """It drives at 1 m/s from 10 s to 11 s."""
    tree = TransformTree()
    for time_s in np.arange(10, 11.01, 0.05):
        add(tree, "odom", base, (time_s - 10, 0, base_z), time_s=time_s)
    add(tree, "base_link", "camera_link", (0.1, 0, 0.5))
    add(tree, "camera_link", "lens", turn=OPTICAL)
    return tree


def placed(tree, time_s=10.52, frame_id="lens", **settings):
    return Locator(FrameSettings(**settings)).placement(tree, frame_id, round(time_s * 1e9))


def test_the_pose_is_interpolated_at_the_stamp_and_the_mount_read():
    placement = placed(robot())
    assert placement.in_world.position == pytest.approx((0.62, 0, 0.5)) and not placement.is_body_frame
    assert placement.on_base.rotation == pytest.approx(OPTICAL_IN_BODY) and not placement.base_is_footprint


def test_late_tf_is_extrapolated_a_little_and_then_named():
    assert placed(robot(), 11.2).in_world.position[0] == pytest.approx(1.3)
    late = placed(robot(), 11.5)
    assert late.in_world is None and "behind the images" in late.problem and late.on_base
    assert "does not connect odom with nowhere" in placed(robot(), frame_id="nowhere").problem
    assert "does not connect map" in placed(robot(), odom_frame_id="map").problem


def test_the_floor_is_base_footprint_or_that_of_planar_odometry():
    tree = robot("base_footprint")
    add(tree, "base_footprint", "base_link", (0, 0, 0.12))
    for placement in (placed(tree), placed(robot(base_z=0.12))):
        assert placement.on_base.position[2] == pytest.approx(0.62)


def test_a_body_frame_is_recognised_and_gives_the_optical_axes():
    body, optical = placed(robot(), frame_id="camera_link"), placed(robot())
    assert body.is_body_frame and body.in_world.rotation == pytest.approx(optical.in_world.rotation)


def test_a_pan_head_turns_the_mount_and_a_bad_transform_is_ignored():
    tree = robot()
    for time_s, turn in ((10.5, yawed(0)), (10.55, (np.nan,) * 4), (10.56, (0,) * 4), (10.6, yawed(0.2))):
        add(tree, "base_link", "camera_link", (0, 0, 0.5), turn, time_s)
    assert placed(tree, 10.55).on_base.rotation[:, 2] == pytest.approx((np.cos(0.1), np.sin(0.1), 0))


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_the_images_rotation_comes_from_tf_unless_it_is_typed(street, degrees):
    tree = robot()
    add(tree, "lens", "rolled", turn=yawed(np.radians(degrees)))
    placement = placed(tree, frame_id="rolled")
    frame = Admission(AdmissionSettings()).update(street.picture(), 1, INFO, placement)
    assert frame.scene.view.rotation_deg == degrees and frame.placement.on_base.rotation == pytest.approx(
        OPTICAL_IN_BODY
    )
    typed = Admission(AdmissionSettings(image_rotation_deg=0)).update(street.picture(), 1, INFO, placement)
    assert typed.scene.view.rotation_deg == 0
