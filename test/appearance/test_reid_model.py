"""A small real ONNX network, whose vector is the mean colour of each of four stripes."""

import numpy as np
import pytest
from street import WHERE, Person

from pedbayes_ros import recipes
from pedbayes_ros.appearance.appearance import AppearanceSettings
from pedbayes_ros.appearance.likeness import Likeness
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.pyramid import Pyramid

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")
STRIPES = "pooled = AveragePool <kernel_shape = [32, 64], strides = [32, 64]> (image) vector = Flatten(pooled)"


def saved(folder, shape, body):
    text = f'<ir_version: 8, opset_import: ["": 13]> reid (float{shape} image) => (float[1, N] vector) {{ {body} }}'
    onnx.save(onnx.parser.parse_model(text), folder / "reid.onnx")
    return str(folder / "reid.onnx")


def log_ratios(model, street, reid_model):
    appearance = recipes.appearance(model, AppearanceSettings(10_000, reid_model=reid_model))
    likenesses = [Likeness() for _ in WHERE]

    def views(x, z):
        people = [Person(who, x, z) for who in WHERE]
        return [
            appearance.views(Pyramid(street.picture([p])), street.box(p)[None], np.zeros((0, 4)))[0] for p in people
        ]

    for turn in range(8):
        for likeness, view in zip(likenesses, views(0.1 * turn, 6), strict=True):
            appearance.learn(likeness, view, [other for other in likenesses if other is not likeness], turn)
    asked = views(0.3, 5.5)
    assert all(appearance.describe(view) for view in asked)
    ratios = appearance.log_ratios(likenesses, asked)
    assert ratios.argmax(axis=0).tolist() == [0, 1, 2, 3]
    return ratios


def test_its_curve_comes_from_people_who_are_seen_together(model, street, tmp_path):
    own, joined = (log_ratios(model, street, file) for file in ("", saved(tmp_path, [1, 3, 128, 64], STRIPES)))
    assert np.diagonal(joined).min() > 1 > np.median(joined) and np.abs(joined - own).max() > 1


@pytest.mark.parametrize(
    ("shape", "body", "cause"),
    [
        ([1, 3, 64, 64], STRIPES, "no re-identification network"),
        ([1, 3, 128, 64], "flat = Flatten(image) vector = Sub(flat, flat)", "no re-identification network"),
        ([1, 12], "vector = Identity(image)", "takes one Nx3xHxW image"),
    ],
    ids=["square, like a detector", "says the same of all", "takes no picture"],
)
def test_another_kind_of_network_is_refused_at_the_start(model, tmp_path, shape, body, cause):
    with pytest.raises(InputError, match=cause):
        recipes.appearance(model, AppearanceSettings(reid_model=saved(tmp_path, shape, body)))


def test_a_file_that_is_no_network_is_named(model, tmp_path):
    (tmp_path / "page.onnx").write_text("<html>")
    for name in ("page.onnx", "missing.onnx"):
        with pytest.raises(InputError, match=name):
            recipes.appearance(model, AppearanceSettings(reid_model=str(tmp_path / name)))
