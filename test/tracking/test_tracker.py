import numpy as np
import pytest
from street import Person

from pedbayes_ros import recipes
from pedbayes_ros.appearance.appearance import AppearanceSettings
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model import Model
from pedbayes_ros.output.segmenter import Segmenter
from pedbayes_ros.tracking import tracker


def id_of(scene, tracked, person):
    row = scene.row(tracked, person)
    return None if row is None else int(tracked.id[row])


def walk(scene, who, start_x, steps=15, z=6):
    """The id that somebody has after walking to the right from there."""
    for step in range(steps):
        tracked = scene.frame(person := Person(who, start_x + 0.05 * step, z)).tracked
    return id_of(scene, tracked, person)


def wait(scene, seconds):
    fps, scene.fps = scene.fps, min(scene.fps, 30 / seconds)
    results = [scene.frame() for _ in range(round(seconds * scene.fps))]
    scene.fps = fps
    return results


@pytest.mark.parametrize("who", ["red", "dark"])
@pytest.mark.parametrize(("hidden_s", "returns_at"), [(0.5, -1.0), (3, 0.2), (30, -1.0), (30, 1.0)])
def test_the_id_returns(shoot, who, hidden_s, returns_at):
    scene = shoot()
    first = walk(scene, who, -2)
    wait(scene, hidden_s)
    assert first and walk(scene, who, returns_at) == first


@pytest.mark.parametrize(("known", "stranger"), [("red", "blue"), ("dark", "striped"), ("blue", "dark")])
@pytest.mark.parametrize(("hidden_s", "appears_at"), [(0.5, -1.0), (3, 0.2), (30, -1.0)])
def test_a_stranger_never_inherits_an_id(shoot, known, stranger, hidden_s, appears_at):
    scene = shoot()
    first = walk(scene, known, -2)
    wait(scene, hidden_s)
    assert walk(scene, stranger, appears_at) not in (first, None)


def test_a_stranger_does_not_inherit_an_id_across_a_gap_in_the_stream(shoot):
    scene = shoot()
    first = walk(scene, "blue", -2, steps=5)
    fps, scene.fps = scene.fps, 0.5
    scene.frame(Person("red", -1.8, 6))
    scene.fps = fps
    assert walk(scene, "red", -1.8, steps=8) not in (first, None)


@pytest.mark.parametrize("settings", [{}, {"use_colour": False}, {"ism_regions_per_s": 0}], ids=str)
def test_two_people_who_cross_keep_their_ids(shoot, settings):
    scene, ids = shoot(settings), []
    for step in range(40):
        pair = Person("dark", -2 + 0.1 * step, 6), Person("striped", 2 - 0.1 * step, 6.5)
        tracked = scene.frame(*pair).tracked
        ids.append([id_of(scene, tracked, person) for person in pair])
    assert ids[5] == ids[-1] and len(set(ids[5]) - {None}) == 2


def test_a_missed_person_is_predicted_briefly(shoot):
    scene = shoot()
    first = walk(scene, "red", -2)
    results = [result.tracked for result in wait(scene, 2)]
    assert results[1].id.tolist() == [first] and results[1].seconds_since_seen == pytest.approx([0.2])
    assert results[1].position[0, 0] > results[0].position[0, 0]
    assert not len(results[-1])


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize(("budget", "is_there", "is_found"), [(60, True, True), (0, True, False), (60, False, False)])
def test_the_instance_model_follows_somebody_whom_the_detector_has_lost_but_never_says_seen(
    shoot, model, recipe, budget, is_there, is_found
):
    scene = shoot({"detector": "external"})
    own = Model(model.arrays, {"recipe": recipe})
    scene.pipeline.tracker = recipes.tracker(own, AppearanceSettings(budget), tracker.TrackerSettings())
    for step in range(22):
        person, is_detected = Person("blue", 0.05 * step, 6), step < 15
        boxes = np.r_[scene.street.box(person), 0.9][None][: int(is_detected)]
        tracked = scene.show(scene.street.picture([person] * (is_detected or is_there)), boxes).tracked
    assert (scene.row(tracked, person) is not None) == is_found and tracked.seconds_since_seen.all()


def test_a_thousand_empty_frames_give_empty_results_and_free_the_memory(shoot):
    scene = shoot({"detector": "external"})
    person, empty = Person("red", 0, 6), [scene.street.picture() for _ in range(2)]
    for _ in range(10):
        tracked = scene.show(scene.street.picture([person]), np.r_[scene.street.box(person), 0.9][None]).tracked
    assert len(tracked) == scene.pipeline.tracker.remembered == 1
    results = [scene.show(empty[n % 2], np.zeros((0, 5))) for n in range(1000)]
    assert not any(len(result.tracked) for result in results[20:])
    assert scene.pipeline.tracker.remembered == 0


def test_the_memory_of_past_people_is_bounded(shoot, monkeypatch):
    monkeypatch.setattr(tracker, "MOST_REMEMBERED", 2)
    scene = shoot()
    for who in ("red", "blue", "dark", "striped"):
        walk(scene, who, 0, steps=8)
        wait(scene, 2)
    assert scene.pipeline.tracker.remembered == 2


def test_dropped_frames_change_neither_the_id_nor_the_velocity(shoot):
    scene, rng, ids, x = shoot(), np.random.default_rng(0), set(), -2.5
    while x < 2:
        scene.fps = 20 / rng.choice([1, 1, 2, 3, 8])
        x += 1.2 / scene.fps
        tracked = scene.frame(Person("blue", x, 6)).tracked
        ids |= set(tracked.id.tolist())
    miss = tracked.velocity[0] - (1.2, 0, 0)
    assert len(ids) == 1 and np.abs(miss).max() < 0.3
    assert (np.abs(miss) < 3 * np.sqrt(np.diagonal(tracked.velocity_covariance[0]))).all()


def test_ids_are_not_used_again_after_a_reset(shoot):
    scene = shoot()
    first = walk(scene, "red", -2)
    scene.time_s = 1.0
    assert walk(scene, "red", -2) > first


def test_a_camera_that_pans_keeps_the_id(shoot):
    scene, person, ids = shoot(), Person("dark", 0, 8), set()
    for step in range(25):
        ids |= set(scene.frame(person, shift=(round(110 * np.sin(step / 3)), 0)).tracked.id.tolist())
    assert len(ids) == 1


@pytest.mark.parametrize("blind_frames", [1, 5])
def test_blind_frames_cost_no_id_after_the_camera_has_turned(shoot, blind_frames):
    scene, twins = shoot({"use_colour": False}), (Person("dark", -1.6, 8), Person("dark", 0, 8))
    for shift in range(-110, 90, 10):
        before = scene.frame(*twins, shift=(shift, 0)).tracked
    for _ in range(blind_frames):
        blind = scene.show(np.full((480, 640, 3), 90, np.uint8)).tracked
        assert blind.scene.motion == pytest.approx(before.scene.motion) and (blind.seconds_since_seen > 0).all()
    for shift in (100, 110):
        after = scene.frame(*twins, shift=(shift, 0)).tracked
        ids = [after.id[scene.row(after, twin, (shift, 0))] for twin in twins]
        assert ids == [before.id[scene.row(before, twin, (80, 0))] for twin in twins]


def test_the_outline_lies_on_the_person(shoot, model):
    scene, person = shoot(), Person("dark", 0, 5)
    tracked = [scene.frame(person) for _ in range(6)][-1].tracked
    (polygon,) = Segmenter(model).polygons(Frame(scene.street.picture([person]), tracked.scene), tracked).values()
    assert np.r_[polygon.min(axis=0), np.ptp(polygon, axis=0)] == pytest.approx(scene.street.box(person), abs=18)
