"""Models that release 0.1.0 wrote."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from street import Person, Shoot

from pedbayes_ros.core.forest import Forest
from pedbayes_ros.core.model_file import load_model, model_bytes
from pedbayes_ros.pipeline import Pipeline

HERE = Path(__file__).parent
RELEASED = "a0b2277:pedbayes_ros/models/default.npz"
PEOPLE = Person("dark", -1.5, 6), Person("red", 1.0, 5)


@pytest.fixture(scope="module")
def default_recipe(tmp_path_factory):
    shown = subprocess.run(["git", "show", RELEASED], cwd=HERE, capture_output=True)
    if shown.returncode:
        pytest.skip("needs the repository's history, which holds the released model")
    path = tmp_path_factory.mktemp("released") / "default.npz"
    path.write_bytes(shown.stdout)
    return path


@pytest.fixture(scope="module")
def paper_recipe(default_recipe):
    """0.1.0 trained it on the tests' street. Only what it does not share with the default model is stored."""
    own = dict(np.load(HERE / "released/paper-0.1.0.npz"))
    shared = np.load(default_recipe)
    whole = {name: own[name] if name in own else shared[name] for name in json.loads(str(own["shapes"]))}
    np.savez(path := default_recipe.with_name("paper.npz"), **whole | own)
    return path


def test_the_default_recipe_takes_the_near_network_and_says_so(default_recipe, model, street):
    old = load_model(default_recipe)
    assert "no near network" in old.notes[0] and old.trained_on["near"] == model.trained_on["near"]
    for people in (PEOPLE, [Person("dark", 0, 0.9)]):
        scene = Shoot(street, Pipeline(old))
        validated = [scene.frame(*people) for _ in range(5)][-1].validated
        assert sorted(scene.row(validated, person) for person in people) == list(range(len(validated)))


def test_the_default_recipe_keeps_what_it_learnt(default_recipe, tmp_path):
    written, old = np.load(default_recipe), load_model(default_recipe)
    names = json.loads(str(written["shapes"]))
    changed = {name for name in names if not np.array_equal(written[name], old.arrays[name])}
    assert {name.split("/")[1] for name in changed} <= {"size", "prior_log_odds", "confidence"}

    def forest(arrays, edge, features):
        prefix = f"behind_hog/{edge}/"
        return Forest({n.removeprefix(prefix): arrays[n] for n in names if n.startswith(prefix)}, features)

    scores = np.array([[-9, -1], [-1.2, 0], [0, 0], [2, 0]])
    assert forest(old.arrays, "confidence", 1)(scores[:, :1]) == pytest.approx(forest(written, "confidence", 2)(scores))
    small, prior = np.array([[50.0], [60.0]]), "behind_hog/prior_log_odds"
    before = forest(written, "size", 1)(small) + written[prior]
    assert forest(old.arrays, "size", 1)(small) + old.arrays[prior] == pytest.approx(before)
    (tmp_path / "again.npz").write_bytes(model_bytes(old))
    assert not load_model(tmp_path / "again.npz").notes


def test_the_default_recipe_believes_another_detector(default_recipe, street):
    scene = Shoot(street, Pipeline(load_model(default_recipe), {"detector": "external"}))
    rows = np.array([[*street.box(PEOPLE[0]), 0.9], [300, 0, 250, 400, 0.7]])
    assert len([scene.show(street.picture(PEOPLE[:1]), rows) for _ in range(3)][-1].validated) == 2


def test_the_papers_recipe_gives_what_it_gave(paper_recipe, street):
    old = load_model(paper_recipe)
    scene = Shoot(street, Pipeline(old))
    scored = [scene.frame(*PEOPLE) for _ in range(3)][-1].scored
    expected = np.loadtxt(HERE / "released/paper-0.1.0.txt")
    best = scored[np.argsort(-scored.score)[: len(expected)]]
    assert not old.notes and best.boxes == pytest.approx(expected[:, :4], abs=0.5)
    assert best.probability == pytest.approx(expected[:, 4], abs=0.05)
