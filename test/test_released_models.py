"""Models that the releases wrote: 0.1.0 in format 1, and 820f6ad in format 2."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from street import Person, Shoot

from pedbayes_ros import PeopleSensor
from pedbayes_ros.core.forest import Forest
from pedbayes_ros.core.model_file import load_model, model_bytes
from pedbayes_ros.pipeline import Pipeline

HERE = Path(__file__).parent
PEOPLE = Person("dark", -1.5, 6), Person("red", 1.0, 5)


def released(commit, folder):
    shown = subprocess.run(["git", "show", f"{commit}:pedbayes_ros/models/default.npz"], cwd=HERE, capture_output=True)
    if shown.returncode:
        pytest.skip("needs the repository's history, which holds the released model")
    (path := folder / "default.npz").write_bytes(shown.stdout)
    return path


@pytest.fixture(scope="module", params=["a0b2277", "820f6ad"])
def default_recipe(request, tmp_path_factory):
    return released(request.param, tmp_path_factory.mktemp("released"))


@pytest.fixture
def paper_recipe(tmp_path):
    """0.1.0 trained it on the tests' street. Only what it does not share with the default model is stored."""
    own, shared = dict(np.load(HERE / "released/paper-0.1.0.npz")), np.load(released("a0b2277", tmp_path))
    whole = {name: own[name] if name in own else shared[name] for name in json.loads(str(own["shapes"]))}
    np.savez(path := tmp_path / "paper.npz", **whole | own)
    return path


def finds_everybody(model, street, settings=None):
    for people in (PEOPLE, [Person("dark", 0, 0.9)]):
        scene = Shoot(street, Pipeline(model, settings))
        validated = [scene.frame(*people) for _ in range(5)][-1].validated
        assert sorted(scene.row(validated, person) for person in people) == list(range(len(validated)))
        assert validated.position[:, 2].min() < 1.5 * people[-1].z


@pytest.mark.parametrize("detector", ["network", "hog"])
def test_the_default_recipe_takes_the_shipped_network_and_says_so(default_recipe, model, street, detector):
    written = default_recipe.read_bytes()
    old = load_model(default_recipe)
    (note,) = old.notes
    assert "second look" in note and "pedbayes train" in note and default_recipe.read_bytes() == written
    assert np.array_equal(old.arrays["person/kernel9"], model.arrays["person/kernel9"])
    finds_everybody(old, street, {"detector": detector})
    with pytest.warns(UserWarning, match="earlier release"):
        PeopleSensor(model=default_recipe)


def test_a_users_own_near_network_becomes_a_person_network_with_one_head(tmp_path, street):
    arrays = dict(np.load(released("820f6ad", tmp_path)))
    np.savez(tmp_path / "own.npz", **arrays | {"near/output": 0.99 * arrays["near/output"]})
    (tmp_path / "again.npz").write_bytes(model_bytes(load_model(tmp_path / "own.npz")))
    own = load_model(tmp_path / "again.npz")
    assert np.array_equal(own.arrays["person/kernel9"], arrays["near/kernel9"]) and not own.notes
    finds_everybody(own, street)


def test_the_default_recipe_keeps_all_that_has_a_stage(default_recipe):
    written, old = np.load(default_recipe), load_model(default_recipe)
    names = json.loads(str(written["shapes"]))
    changed = {name for name in names if not np.array_equal(written[name], old.arrays.get(name))}
    gone = {"look", "near", "history", "width", "detector_share"}
    rewritten = ("appearance/", "behind_hog/prior", "behind_hog/occlusion", "behind_others/confidence")
    if written["format_version"] == 1:
        rewritten += ("behind_hog/confidence", "behind_hog/size", "behind_others/size", "behind_others/prior")
    assert not {name for name in changed if gone.isdisjoint(name.split("/")) and not name.startswith(rewritten)}


def test_the_edges_of_format_1_say_what_they_said(tmp_path):
    path = released("a0b2277", tmp_path)
    written, old = dict(np.load(path)), load_model(path).arrays

    def forest(arrays, edge, features):
        return Forest({name.removeprefix(edge): array for name, array in arrays.items()}, features)

    scores, edge = np.array([[-1.2, 0], [0, 0], [2, 0]]), "behind_hog/confidence/"
    assert forest(old, edge, 1)(scores[:, :1]) == pytest.approx(forest(written, edge, 2)(scores))
    small, edge, prior = np.array([[50.0], [60.0]]), "behind_others/size/", "behind_others/prior_log_odds"
    assert forest(old, edge, 1)(small) + old[prior] == pytest.approx(forest(written, edge, 1)(small) + written[prior])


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
    assert "appearance" in old.notes[0] and best.boxes == pytest.approx(expected[:, :4], abs=0.5)
    assert best.probability == pytest.approx(expected[:, 4], abs=0.05)
