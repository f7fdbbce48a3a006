import cv2
import numpy as np
import pytest
from street import WHERE, Person

from pedbayes_ros.appearance.descriptors import NetworkCells, ShapeContexts
from pedbayes_ros.core.boxes import iou
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.ism import features
from pedbayes_ros.ism.codebook import Matches
from pedbayes_ros.ism.general import FORMS, GeneralModel
from pedbayes_ros.ism.instance import InstanceModel
from pedbayes_ros.ism.occurrences import Occurrences
from pedbayes_ros.ism.segmentation import Segmentation, verify


def grey_of(street, *people):
    return cv2.cvtColor(street.picture(people), cv2.COLOR_BGR2GRAY)


def matched(points, entries, probability=1.0, signature=0.0):
    ones = np.ones((len(points), 1))
    return Matches(np.array(points, float), np.array(entries)[:, None], probability * ones, signature * ones)


def table(entries, weights):
    """Each occurrence lies half a height above the centre of a body 50 sigmas tall."""
    places = np.tile([0, 0.5, 50], (len(entries), 1))
    return Occurrences.of(np.array(entries)[:, None], np.array(weights, float)[:, None], places, 0 * places[:, :1])


@pytest.mark.parametrize("sigma", [2.0, 4.0])
def test_hessian_laplace_finds_a_blob_at_its_own_scale(sigma):
    y, x = np.mgrid[:64, :64] + 0.5
    blob = (30 + 200 * np.exp(-((x - 31) ** 2 + (y - 33) ** 2) / 2 / sigma**2)).astype(np.uint8)
    found = features.extract(blob, 2)
    centre = found.points[found.points[:, 3].argmax()]
    assert centre[:2] == pytest.approx((31, 33), abs=1) and centre[2] == pytest.approx(sigma, rel=0.4)
    assert np.linalg.norm(found.descriptors, axis=1) == pytest.approx(1)


@pytest.mark.parametrize("sigma", [2, 4])
def test_a_votes_offset_grows_with_the_features_scale(sigma):
    found = table([0], [1]).climb(matched([(100, 20, sigma, 0)], [0]), (101, 21 + 25 * sigma, 52 * sigma), 3)
    assert found.at == pytest.approx((100, 20 + 25 * sigma, 50 * sigma)) and found.score == pytest.approx(1)


def test_an_occurrence_counts_once_however_many_features_hit_it():
    assert table([0], [1]).climb(matched([(100, 20, 2, 0)] * 3, [0] * 3), (100, 70, 100), 0).score == pytest.approx(1)


def test_the_joint_model_keeps_priors_and_activates_fully_where_the_original_does_neither():
    joint = table([0, 0, 0, 1], [1, 1, 1, 1]).joint()

    def scores(model):
        return [model.climb(matched([(100, 20, 2, 0)], [entry], 0.5), (100, 70, 100), 0).score for entry in (0, 1)]

    assert scores(joint) == pytest.approx([0.75, 0.25]) and scores(joint.as_original()) == pytest.approx([0.25, 0.25])


def test_under_mdl_a_pixel_pays_one_hypothesis_only():
    first, ghost, apart = (Segmentation(np.s_[0:20, left : left + 10], np.ones((20, 10)), 200) for left in (0, 1, 30))
    assert [index for index, _ in verify([first, ghost, apart], [1.0, 0.8, 0.5])] == [0, 2]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_finds_a_person(street, model, form):
    boxes, savings = GeneralModel(model.part("ism"), form).detect(
        grey_of(street, person := Person("dark", 0, 4.5)), 130
    )
    assert iou(boxes[np.argsort(-savings)[:3]], street.box(person)[None]).max() > 0.5


def test_a_vote_fades_with_the_distance_between_signatures():
    features = [matched([(100, 20, 2, 0)], [0], signature=signature) for signature in (0, 0.5, 3)]
    same, like, unlike = (table([0], [1]).climb(one, (100, 70, 100), 0).score for one in features)
    assert pytest.approx(same) == 1 and same > like > unlike == 0


@pytest.fixture(params=["printed", "learnt"])
def descriptor(request, model):
    silhouette = model.part("ism")["silhouette"]
    is_printed = request.param == "printed"
    return ShapeContexts(model.part("ism")) if is_printed else NetworkCells(model.part("appearance"), silhouette)


def seen(descriptor, street, person, shift_px=0, widening=1):
    return descriptor.matches(
        Pyramid(street.picture([person])), np.add(street.box(person), (shift_px, 0, 0, 0)), widening
    )


def instance_of(descriptor, street, who):
    views = [descriptor.view(seen(descriptor, street, Person(who, -1 + 0.1 * step, 6))) for step in range(3)]
    return InstanceModel(descriptor.kernel, *views)


def test_instance_models_tell_people_apart_in_another_place_and_size(street, descriptor):
    models, whole = [instance_of(descriptor, street, who) for who in WHERE], np.ones((28, 10), bool)
    elsewhere = [seen(descriptor, street, Person(who, 1.5, 7.3)) for who in WHERE]
    scores = np.array([[instance.score(matches, whole) for instance in models] for matches in elsewhere])
    assert scores.argmax(axis=1).tolist() == [0, 1, 2, 3] and np.diagonal(scores).min() > 0


def test_a_covered_half_is_not_held_against_them(street, descriptor):
    instance, matches = instance_of(descriptor, street, "red"), seen(descriptor, street, Person("red", -1, 6))
    whole, upper = np.ones((28, 10), bool), np.tile(np.arange(28)[:, None] < 14, 10)
    half = matches[matches.points[:, 1] < 0]
    assert instance.score(half, upper) == pytest.approx(instance.score(matches, whole), abs=0.1)
    assert instance.score(half, whole) < 0.9 * instance.score(half, upper)


@pytest.mark.parametrize("share", [-0.15, 0.15])
def test_the_votes_find_the_centre_of_somebody_beside_the_box(street, descriptor, share):
    person = Person("red", -0.8, 6)
    matches = seen(descriptor, street, person, share * street.box(person)[3], widening=2)
    x, y, _ = np.divide(instance_of(descriptor, street, "red").find(matches), features.BODY_PX)
    assert (x, y) == pytest.approx((-share, 0), abs=0.05)
