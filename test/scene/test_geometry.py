"""Seeded properties of boxes, views, the ground and positions."""

import dataclasses

import cv2
import numpy as np
import pytest

from pedbayes_ros.core.boxes import area, around, clip, iou
from pedbayes_ros.core.camera import Camera
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.pose import Placement
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.core.scene import GroundSource, Scene
from pedbayes_ros.core.view import View
from pedbayes_ros.scene.background_flow import BackgroundFlow
from pedbayes_ros.scene.body import BODY_HEIGHT_M
from pedbayes_ros.scene.ground import GroundLearner
from pedbayes_ros.scene.mount import MountSettings
from pedbayes_ros.scene.position import locate

SCENE = Scene(View((640, 480)), camera=Camera(500, 500, 320, 240))
SEEDS = pytest.mark.parametrize("seed", range(8))


def crowd(rng, height_m, pitch, roll, count, height_sigma=0.0):
    """Boxes of people on that ground, and the points under them."""
    down = np.array([np.sin(roll) * np.cos(pitch), np.cos(roll) * np.cos(pitch), np.sin(pitch)])
    across = rng.uniform((-2, 5), (2, 14), (count, 2)) * (1, max(height_m / 2, 1))
    soles = np.column_stack([across[:, 0], (height_m - across @ down[::2]) / down[1], across[:, 1]])
    heads = soles - down * BODY_HEIGHT_M * rng.normal(1, height_sigma, (count, 1))
    (x, bottom), (_, top) = ((500 * p[:, :2] / p[:, 2:] + (320, 240)).T for p in (soles, heads))
    return around(np.column_stack([x, (top + bottom) / 2]), np.outer(bottom - top, (0.4, 1))), soles


@SEEDS
def test_iou_is_symmetric_and_bounded_and_clipping_only_shrinks(seed):
    boxes = np.random.default_rng(seed).uniform((-50, -50, 1, 1), 120, (30, 4))
    overlaps, inside = iou(boxes, boxes), clip(boxes, (100, 80))
    assert overlaps == pytest.approx(overlaps.T) and np.diagonal(overlaps) == pytest.approx(1) and overlaps.min() >= 0
    assert np.diagonal(iou(boxes, inside)) == pytest.approx(area(inside) / area(boxes))


@SEEDS
@pytest.mark.parametrize("rotation_deg", [0, 90, 180, 270])
def test_a_view_leads_to_the_frame_and_back(seed, rotation_deg):
    rng = np.random.default_rng(seed)
    view = View(tuple(rng.integers(200, 2000, 2)), rng.uniform(0.2, 1), rotation_deg)
    boxes = rng.uniform(1, 100, (20, 4))
    assert view.boxes_in_source(view.boxes_to_frame(boxes)) == pytest.approx(boxes)
    assert view.boxes_to_frame(np.array([[0, 0, *view.source_size]]))[0] == pytest.approx([0, 0, *view.size], abs=0.6)


@SEEDS
def test_the_ground_is_learnt_from_boxes_alone_and_the_ellipses_hold(seed):
    rng = np.random.default_rng(seed)
    mount = rng.uniform(0.4, 4), rng.uniform(-0.05, 0.25), rng.uniform(-0.03, 0.03)
    learner = GroundLearner(MountSettings())
    for step in range(150):
        scene = learner.predict(dataclasses.replace(SCENE, time_s=step / 10), Placement())
        scene = learner.update(scene, crowd(rng, *mount, 4, height_sigma=0.04)[0])
    assert scene.ground.camera_height_m == pytest.approx(mount[0], rel=0.1)
    boxes, soles = crowd(rng, *mount, 200, height_sigma=0.04)
    people = locate(Detections.of(scene, boxes, np.ones(200)).replace(row_sigma_px=np.ones((200, 2))))
    miss = (people.position - soles)[:, ::2]
    chi2 = (miss * np.linalg.solve(people.position_covariance[:, ::2, ::2], miss[..., None])[..., 0]).sum(axis=1)
    assert np.median(np.abs(miss[:, 1]) / soles[:, 2]) < 0.04 and (chi2 < 5.99).mean() > 0.9


@SEEDS
def test_a_given_mount_is_the_ground_from_the_first_frame(seed):
    rng = np.random.default_rng(seed)
    mount = rng.uniform(0.4, 7), rng.uniform(-0.1, 0.5), rng.uniform(-0.1, 0.1)
    ground = GroundLearner(MountSettings(*mount)).predict(SCENE, Placement()).ground
    assert ground.source == GroundSource.MOUNT and crowd(rng, *mount, 5)[1] @ ground.plane == pytest.approx(1)


@SEEDS
def test_any_box_gives_a_finite_position_and_a_valid_covariance(seed):
    boxes = np.random.default_rng(seed).uniform((-900, -900, 1, 1), 1500, (300, 4))
    scene = dataclasses.replace(SCENE, camera=Camera(300, 300, 320, 240, "equidistant", (0.1, -0.05, 0.01, 0)))
    people = locate(Detections.of(scene, boxes, np.ones(300)).replace(row_sigma_px=np.ones((300, 2))))
    assert np.isfinite(people.position).all()  # such a lens also sees beside and behind itself
    assert (np.linalg.eigvalsh(people.position_covariance) > -1e-6 * people.position_covariance.max()).all()


@SEEDS
def test_the_cameras_own_motion_is_measured(seed):
    rng = np.random.default_rng(seed)
    image = cv2.resize(rng.integers(0, 255, (30, 40, 3), np.uint8), (640, 480), interpolation=cv2.INTER_CUBIC)
    warp = cv2.getRotationMatrix2D((320, 240), rng.uniform(-1, 1), rng.uniform(0.98, 1.02))
    warp[:, 2] += rng.uniform(-10, 10, 2)
    ego, nobody, points = BackgroundFlow(), np.zeros((0, 4)), rng.uniform(100, 400, (10, 2))
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    ego.update(Pyramid(grey), nobody)
    flow = ego.update(Pyramid(cv2.warpAffine(grey, warp, (640, 480))), nobody)
    scene = dataclasses.replace(SCENE, motion=flow.shift)
    assert scene.follow_camera(points, np.zeros(4)) == pytest.approx(points @ warp[:, :2].T + warp[:, 2], abs=0.7)
