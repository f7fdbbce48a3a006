import numpy as np
import pytest
from scipy.special import logit
from street import Person

from pedbayes_ros.core.errors import InputError

PERSON = Person("dark", -1, 5)


def test_the_ism_feeds_the_stages(shoot):
    scene = shoot({"detector": "ism", "min_height_px": 130})
    assert scene.row([scene.frame(PERSON) for _ in range(3)][-1].validated, PERSON) is not None


@pytest.mark.parametrize("score", [0.1, 0.45, 0.55, 0.9])
@pytest.mark.parametrize(
    "box", [(200, 0, 220, 400), (200, 150, 260, 330), (100, 350, 400, 100), (300, 150, 70, 200)], ids=str
)
def test_a_score_from_0_to_1_is_believed_where_the_network_sees_nobody(shoot, model, box, score):
    scene = shoot({"detector": "external"}, static=True)
    scored = [scene.show(scene.street.picture(), np.array([[*box, score]])) for _ in range(15)][-1].scored
    assert scored.is_accepted[0] == (score > 0.5)
    assert model.part("behind_others")["prior_log_odds"] + scored.evidence["confidence"] == pytest.approx(logit(score))


def test_no_edge_overrules_a_believed_detector(shoot):
    scene, small = shoot({"detector": "external"}), Person("dark", 0, 19)
    scored = scene.show(scene.street.picture([small]), np.array([[*scene.street.box(small), 0.55]])).scored
    assert scored.evidence["size"] < 0 and scored.is_accepted


SCALES = {"0 to 100": lambda s: 100 * s, "logits": logit, "negative": lambda s: np.log(s) - 40}


def test_other_scales_count_by_rank_and_that_is_said(shoot):
    pictures, found = [shoot().street.picture([PERSON]) for _ in range(8)], []
    for rescale in SCALES.values():
        scene = shoot({"detector": "external"})
        rows = np.array([[*scene.street.box(PERSON), 0.9], [400, 0, 200, 300, 0.8], [500, 330, 50, 120, 0.2]])
        rows = np.vstack([rows, [[30, 330, 90, 60, 0.1]]])
        rows[:, 4] = rescale(rows[:, 4])
        found.append([scene.show(picture, rows) for picture in pictures][-1].scored.probability)
        assert "by their rank" in scene.pipeline.detector.notes[0]
    assert (found[0] > 0.5).tolist() == [True, True, False, False] and np.ptp(found, axis=0).max() < 1e-9


@pytest.mark.parametrize("scale", SCALES)
def test_on_any_scale_somebody_alone_is_believed_while_their_score_falls(shoot, scale):
    scene = shoot({"detector": "external"})
    for score in np.linspace(0.95, 0.75, 20):
        assert len(scene.show(scene.street.picture(), np.array([[200, 0, 220, 400, SCALES[scale](score)]])).validated)


def test_outside_boxes_that_are_no_boxes_are_left_out_and_too_many_are_refused(shoot):
    scene = shoot({"detector": "external"})
    rows = np.array(
        [[np.nan, 0, 9, 9, 1], [0, 0, 0, 90, 1], [5e3, 0, 40, 90, 1], [0, 0, 1e30, 9, 1], [9, 9, 40, 90, np.inf]]
    )
    assert not len(scene.show(scene.street.picture(), rows).scored)
    with pytest.raises(InputError, match="limit of 10000"):
        scene.show(scene.street.picture(), np.ones((10_001, 5)))


FITS = {
    "normalised": ({"external_width": 1, "external_height": 1}, (1 / 640, 1 / 480), (0, 0)),
    "stretched": ({"external_width": 416, "external_height": 416}, (416 / 640, 416 / 480), (0, 0)),
    "padded": ({"external_width": 320, "external_height": 320, "external_fit": "padded"}, (0.5, 0.5), (0, 0)),
    "centred": ({"external_width": 640, "external_height": 640, "external_fit": "centred"}, (1, 1), (0, 80)),
    "cropped": ({"external_width": 240, "external_height": 240, "external_fit": "cropped"}, (0.5, 0.5), (-40, 0)),
    "corners": ({"external_corners": True}, (1, 1), (0, 0)),
}


def misplaced(street, name):
    people, (_, zoom, shift) = [Person("dark", 0.6, 5), Person("red", 2, 6)], FITS[name]
    boxes = np.array([street.box(person) for person in people]) * np.tile(zoom, 2) + (*shift, 0, 0)
    boxes[:, 2:] += (name == "corners") * boxes[:, :2]
    return people, np.column_stack([boxes, [0.9, 0.8]])


@pytest.mark.parametrize("name", FITS)
def test_boxes_of_another_picture_are_brought_into_the_cameras(shoot, name):
    scene = shoot({"detector": "external"} | FITS[name][0])
    people, rows = misplaced(scene.street, name)
    candidates = scene.show(scene.street.picture(people), rows).candidates
    assert candidates.boxes == pytest.approx(np.array([scene.street.box(person) for person in people]))


@pytest.mark.parametrize("name", list(FITS)[1:])
def test_boxes_that_cannot_be_right_are_reported(shoot, name):
    for settings, is_reported in (({}, True), (FITS[name][0], False)):
        scene = shoot({"detector": "external"} | settings)
        people, rows = misplaced(scene.street, name)
        validated = [scene.show(scene.street.picture(people), rows) for _ in range(20)][-1].validated
        assert any("external_width" in problem.text for problem in scene.pipeline.checks.problems) == is_reported
        assert (validated.scene.status.name == "BLIND") == is_reported


def test_normalised_boxes_are_refused_and_give_no_nobody(shoot):
    scene = shoot({"detector": "external"})
    with pytest.raises(InputError, match="set external_width and external_height to 1"):
        scene.show(scene.street.picture(), misplaced(scene.street, "normalised")[1])
