"""The whole pipeline on what real cameras send."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from cameras import ENCODINGS, encoded
from street import INFO, Person

from pedbayes_ros.core.scene import Status
from pedbayes_ros.intake.calibration import CameraInfo
from pedbayes_ros.intake.encodings import decode
from pedbayes_ros.output.records import records

PEOPLE = Person("dark", -1.5, 6), Person("red", 1.0, 5)
BOX = ("left", "top", "width", "height")


def settled(scene, change=lambda image: image):
    return [scene.show(change(scene.street.picture(PEOPLE))) for _ in range(5)][-1]


def column(detections, *names):
    return np.array(
        [[record[name] for name in names] for record in records(detections[np.argsort(detections.boxes[:, 0])])]
    )


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_the_same_people(shoot, encoding):
    scene = shoot()
    validated = settled(scene, lambda image: decode(encoded(image, encoding))).validated
    assert sorted(scene.row(validated, person) for person in PEOPLE) == list(range(len(validated)))


@pytest.mark.parametrize(
    "size", [(1, 1), (2, 2), (16, 193), (77, 101), (193, 16), (480, 640), (3, 9000), (9000, 3)], ids=str
)
@pytest.mark.parametrize("static", [False, True])
def test_any_size_runs(shoot, size, static):
    result = settled(shoot(static=static, fps=2), lambda image: cv2.resize(image, size))
    boxes = column(result.scored, *BOX).reshape(-1, 4)
    assert (boxes >= 0).all() and (boxes[:, :2] + boxes[:, 2:] <= np.add(size, 1e-6)).all()


def test_4k_gives_boxes_in_its_own_pixels_and_the_same_positions(shoot):
    small, large = settled(shoot()).validated, settled(shoot(), lambda image: cv2.resize(image, (3840, 2880))).validated
    assert column(large, *BOX) / 6 == pytest.approx(column(small, *BOX), abs=14)
    assert column(large, "position") == pytest.approx(column(small, "position"), abs=0.4)


def test_twice_the_resolution_shrunk_to_the_same_frame_gives_the_same_probabilities(shoot):
    people, found = (*PEOPLE, Person("blue", 0, 20)), []
    for zoom in (1, 2):
        scene = shoot({"max_megapixels": 640 * 480 / 1e6}, info=None)
        pictures = (scene.street.picture(people).repeat(zoom, 0).repeat(zoom, 1) for _ in range(5))
        found.append([scene.show(picture) for picture in pictures][-1].scored)
    assert found[0].evidence["size"].min() < 0 and found[1].probability == pytest.approx(found[0].probability)


def test_a_change_of_size_resets_the_ids(shoot):
    scene = shoot(static=True)
    before, after = settled(scene).tracked, settled(scene, lambda image: cv2.resize(image, (800, 600))).tracked
    assert len(before) == len(after) == 2 and not set(before.id) & set(after.id)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_camera_gives_the_same_people_in_its_own_pixels_and_axes(shoot, turns):
    width, height = (480, 640) if turns % 2 else (640, 480)
    info = CameraInfo(width, height, (500.0, 0, width / 2 - 0.5, 0, 500.0, height / 2 - 0.5, 0, 0, 1))
    scene = shoot({"image_rotation_deg": 90 * turns}, info=info)
    turned = settled(scene, lambda image: np.ascontiguousarray(np.rot90(image, turns))).validated
    expected = np.array([(person.x, 1.0, person.z) for person in PEOPLE])
    for _ in range(turns):  # a quarter turn against the clock
        expected = expected[:, [1, 0, 2]] * (1, -1, 1)
    assert column(turned, "position")[:, 0] == pytest.approx(expected, rel=0.12)
    for person, box in zip(PEOPLE, column(turned, *BOX), strict=True):
        mask = cv2.rectangle(np.zeros((480, 640), np.uint8), scene.street.box(person).astype(int), 1, -1)
        assert box == pytest.approx(cv2.boundingRect(np.ascontiguousarray(np.rot90(mask, turns))), abs=20)


@pytest.mark.parametrize(
    "info", [None, replace(INFO, k=(0.0,) * 9), replace(INFO, k=(np.nan,) * 9), replace(INFO, distortion_model="x")]
)
def test_without_calibration_there_are_boxes_and_ids_but_no_positions_and_no_nan(shoot, info):
    scene = shoot(info=info)
    tracked = settled(scene).tracked
    assert tracked.scene.status == Status.NO_CALIBRATION and scene.pipeline.admission.calibration_problem
    assert column(tracked, "has_position", "has_velocity").tolist() == [[False, False]] * 2 and tracked.id.all()
    json.dumps(records(tracked), allow_nan=False)


def test_a_blind_picture_has_nobody_and_people_return_after_it(shoot):
    scene = shoot()
    before = settled(scene).tracked
    blind = scene.show(np.zeros((480, 640, 3), np.uint8)).validated
    assert (blind.scene.status, len(blind)) == (Status.BLIND, 0)
    assert set(settled(scene).tracked.id) == set(before.id)
