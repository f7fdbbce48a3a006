"""The whole pipeline on the scenes that trip a people sensor."""

import cv2
import numpy as np
import pytest
from street import Person

from pedbayes_ros.core.scene import GroundSource


def walkers(step):
    step = 60 - abs(60 - step % 120)  # to and fro
    return Person("dark", -2.0 + 0.02 * step, 5 + 0.05 * step), Person("striped", 2.6, 9 - 0.08 * step)


def teach(scene, steps=30):
    return [scene.frame(*walkers(step)) for step in range(steps)][-1]


def share_validated(scene, people, shifts=None):
    shifts = shifts or [(0, 0)] * len(people)
    found = (scene.row(scene.frame(p, shift=s).validated, p, s) for p, s in zip(people, shifts, strict=True))
    return np.mean([row is not None for row in found])


def test_people_are_placed_in_metres_within_their_stated_uncertainty(shoot):
    scene = shoot()
    validated = teach(scene).validated
    for person in walkers(29):
        row = scene.row(validated, person)
        miss = validated.position[row, ::2] - (person.x, person.z)
        assert np.linalg.norm(miss) < 0.06 * person.z
        assert miss @ np.linalg.solve(validated.position_covariance[row, ::2, ::2], miss) < 5.99


def test_somebody_who_stands_still_for_a_minute_before_a_static_camera_stays(shoot):
    scene, person = shoot({"background_memory_s": 10}, static=True, fps=4), Person("blue", 0, 6)
    for _ in range(10):
        scene.frame()
    results = [scene.frame(person) for _ in range(240)]
    assert all(scene.row(result.validated, person) is not None for result in results[4:])
    assert results[-1].validated.evidence["foreground"] < 0 < results[1].scored.evidence["foreground"].max()
    assert results[-1].tracked.id.tolist() == results[5].tracked.id.tolist()


@pytest.mark.parametrize(
    "upset",
    [lambda image: np.roll(image, 9, axis=1), lambda image: cv2.convertScaleAbs(image, alpha=1.5)],
    ids=["bump", "exposure"],
)
def test_foreground_evidence_is_withheld_until_the_background_settles(shoot, upset):
    scene = shoot(static=True)
    assert "foreground" in teach(scene).validated.evidence
    after = [scene.show(upset(scene.street.picture(walkers(step)))).validated for step in range(30, 50)]
    assert ["foreground" in validated.evidence for validated in (after[0], after[5], after[-1])] == [False, False, True]
    assert all(len(validated) >= 2 for validated in after)


@pytest.mark.parametrize(
    "odd", [Person("red", 0, 4, height_m=1.1), Person("red", 0, 6, raised_m=0.8)], ids=["child", "ramp"]
)
def test_somebody_off_the_ground_line_is_found_within_a_second_and_survives(shoot, odd):
    scene = shoot()
    teach(scene, 70)
    results = [scene.frame(*walkers(step), odd).validated for step in range(70, 90)]
    assert all(scene.row(validated, odd) is not None for validated in results[10:])
    ground = results[-1].evidence["ground"]
    of_the_others = [ground[scene.row(results[-1], person)] for person in walkers(89)]
    assert -1.5 <= ground[scene.row(results[-1], odd)] < max(of_the_others)


def test_a_camera_that_pitches_keeps_its_people_and_their_range(shoot):
    scene, person = shoot(), Person("blue", 0, 7)
    teach(scene)
    for step in range(30):
        shift = 0, round(50 * np.sin(step / 4))
        validated = scene.frame(person, *walkers(30), shift=shift).validated
        if step > 3:
            assert np.linalg.norm(validated.position[scene.row(validated, person, shift)]) == pytest.approx(
                7.07, rel=0.1
            )


def test_the_ground_recovers_from_a_wrong_start(shoot):
    scene = shoot()
    for _ in range(20):
        scene.frame(Person("red", 0, 5, raised_m=1.2), Person("blue", 2, 8, raised_m=1.9))
    assert teach(scene, 120).validated.scene.ground.camera_height_m == pytest.approx(1.0, rel=0.2)


def test_a_camera_height_that_is_twice_too_large_is_overruled(shoot):
    scene = shoot({"camera_height_m": 2.0, "camera_pitch_rad": 0})
    validated = teach(scene, 45).validated
    assert validated.scene.ground.source == GroundSource.PEOPLE_AGAINST_MOUNT
    assert all(validated.position[scene.row(validated, p), 2] == pytest.approx(p.z, rel=0.1) for p in walkers(44))


def test_half_the_height_is_reported_and_nobody_is_put_too_far_since_they_may_be_children(shoot):
    scene = shoot({"camera_height_m": 0.5, "camera_pitch_rad": 0})
    validated = teach(scene, 45).validated
    assert any("too short for the given mount" in problem.text for problem in scene.pipeline.checks.problems)
    assert all(validated.position[scene.row(validated, p), 2] < 1.1 * p.z for p in walkers(44))


def test_a_true_mount_places_a_child_by_their_feet(shoot):
    scene, child = (
        shoot({"camera_height_m": 1.0, "camera_pitch_rad": 0, "camera_roll_rad": 0}),
        Person("red", 0, 4, 1.1),
    )
    teach(scene)
    validated = [scene.frame(*walkers(step), child) for step in range(30, 45)][-1].validated
    assert validated.scene.ground.source == GroundSource.MOUNT
    assert validated.position[scene.row(validated, child), 2] == pytest.approx(4, rel=0.12)


@pytest.mark.parametrize(("camera_height_m", "cut"), [(0.3, 0), (1.6, 1)], ids=["head", "feet"])
def test_somebody_cut_by_the_border_is_reported_and_the_border_is_no_body_row(shoot, camera_height_m, cut):
    scene, near = shoot(camera_height_m=camera_height_m), Person("dark", 0, 2.3)
    validated = [scene.frame(near) for _ in range(12)][-1].validated
    row = scene.row(validated, near)
    assert validated.truncated[row]
    assert validated.row_sigma_px[row, cut] > 2 * validated.row_sigma_px[row, 1 - cut]
    assert validated.position[row, 2] == pytest.approx(2.3, abs=2.5 * validated.position_covariance[row, 2, 2] ** 0.5)


@pytest.mark.parametrize("who", ["dark", "red", "blue"])
def test_somebody_who_walks_up_to_a_low_camera_and_stops_stays_validated_and_tracked(shoot, who):
    scene, ids = shoot(camera_height_m=0.6), set()
    for step, z in enumerate([*np.arange(5, 1.3, -0.1), *[1.3] * 40]):
        result = scene.frame(person := Person(who, 0, z))
        if step > 3:
            assert scene.row(result.validated, person) is not None, z
            ids.add(result.tracked.id[scene.row(result.tracked, person)])
    assert len(ids) == 1
    assert result.tracked.position[0, 2] == pytest.approx(1.3, abs=0.3)


def test_ten_minutes_with_nobody_teach_nothing_that_hides_the_next_person(shoot):
    scene = shoot(fps=0.5)
    results = [scene.frame() for _ in range(300)]
    assert not any(len(result.validated) or len(result.tracked) for result in results)
    assert results[-1].validated.scene.ground.source == GroundSource.UNKNOWN
    scene.fps = 10
    assert share_validated(scene, [Person("blue", 0.1 * step, 6) for step in range(10)]) >= 0.8


def test_the_probability_is_the_prior_times_the_published_evidence(shoot, model):
    scored = teach(shoot(), 5).scored
    log_odds = model.part("behind_network")["prior_log_odds"] + sum(scored.evidence.values())
    assert scored.probability == pytest.approx(1 / (1 + np.exp(-log_odds)))


def test_clutter_that_is_sure_for_one_frame_does_not_tilt_the_ground(shoot):
    scene = shoot()
    result = [scene.frame(Person("dark", 0, 4, height_m=1.55)) for _ in range(45)][-1]
    assert abs(result.validated.scene.ground.down[2]) < 0.1
