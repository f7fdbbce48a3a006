import cv2
import numpy as np
import pytest
from street import WHERE, Person

from pedbayes_ros import recipes
from pedbayes_ros.appearance.appearance import AppearanceSettings
from pedbayes_ros.appearance.likeness import Likeness
from pedbayes_ros.core.model import Model
from pedbayes_ros.core.pyramid import Pyramid

FORMS = {"whole": ("default", {}), "the ISM alone": ("default", {"use_colour": False})}
FORMS |= {"colour alone": ("default", {"ism_regions_per_s": 0}), "printed": ("paper", {})}


def view_of(appearance, street, person, camera_height_m=1.0):
    appearance.reset()
    picture, box = Pyramid(street.picture([person], camera_height_m)), street.box(person, camera_height_m)
    (view,) = appearance.views(picture, box[None], np.zeros((0, 4)))
    appearance.describe(view)
    return view


@pytest.fixture(params=FORMS)
def known(request, model, street):
    recipe, settings = FORMS[request.param]
    appearance = recipes.appearance(Model(model.arrays, {"recipe": recipe}), AppearanceSettings(**settings))
    likenesses = {who: Likeness() for who in WHERE}
    for turn in range(3):
        for who, likeness in likenesses.items():
            others = [other for other in likenesses.values() if other is not likeness]
            appearance.learn(likeness, view_of(appearance, street, Person(who, 0.2 * turn, 6)), others, turn)
    return appearance, list(likenesses.values())


def test_people_are_known_in_another_place_and_size(known, street):
    appearance, likenesses = known
    ratios = appearance.log_ratios(likenesses, [view_of(appearance, street, Person(who, -1.5, 4)) for who in WHERE])
    assert ratios.argmax(axis=0).tolist() == [0, 1, 2, 3] and np.diagonal(ratios).min() > 1 > np.median(ratios)


def test_legs_alone_are_compared_with_legs_and_say_less(known, street):
    appearance, likenesses = known
    whole, legs = (
        np.diagonal(
            appearance.log_ratios(likenesses, [view_of(appearance, street, Person(w, 0, z), 0.3) for w in WHERE])
        )
        for z in (4, 1.1)
    )
    assert legs.min() > -0.5 and 0 < legs.mean() < whole.mean()


def test_in_grey_strangers_score_no_more_than_the_margin(model, street):
    appearance, views = recipes.appearance(model, AppearanceSettings(10_000)), []
    for person in (Person(who, x, z) for x, z in ((0, 5), (0.3, 4.5)) for who in WHERE):
        grey = cv2.cvtColor(cv2.cvtColor(street.picture([person]), cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        views += appearance.views(Pyramid(grey), street.box(person)[None], np.zeros((0, 4)))
        appearance.describe(views[-1])
    likenesses = [Likeness() for _ in WHERE]
    for likeness, view in zip(likenesses, views, strict=False):
        appearance.learn(likeness, view, [], 0)
    ratios = appearance.log_ratios(likenesses, views[len(WHERE) :])
    assert ratios[~np.eye(len(WHERE), dtype=bool)].max() < appearance.curves["margin"] < np.diagonal(ratios).max()
