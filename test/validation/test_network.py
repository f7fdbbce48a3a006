import numpy as np
import pytest
from scipy.special import expit

from pedbayes_ros.background.mixture import foreground_shares
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.forest import Forest
from pedbayes_ros.core.model import BEHIND_HOG, Model, Part
from pedbayes_ros.training.forests import boost, posterior_arrays, random_forest
from pedbayes_ros.training.paper_recipe import with_paper_edges
from pedbayes_ros.training.samples import Samples
from pedbayes_ros.validation.edges import DEFAULT_EDGES, PAPER_EDGES, Edge
from pedbayes_ros.validation.network import PrintedNetwork

RNG = np.random.default_rng(0)
IS_PERSON = RNG.random(20_000) < 0.2
CUE = RNG.normal(IS_PERSON * 2.0, 1)  # its log ratio is 2 * (cue - 1)


def test_a_stored_forest_gives_scikit_learns_output():
    features = RNG.normal(size=(2000, 4))
    forest = random_forest(features[:1500], features[:1500, 0] * features[:1500, 1] > 0.2)
    stored = Forest(Part(posterior_arrays(forest)), 4)
    assert stored(features) == pytest.approx(forest.predict_proba(features)[:, 1])


def test_the_papers_edge_gives_a_likelihood_ratio_that_is_free_of_the_prior():
    unobserved = {name: CUE * np.nan for edge in PAPER_EDGES.values() for name in edge.features}
    samples = Samples(unobserved | {"score": CUE}, IS_PERSON, np.ones(len(CUE)))
    network = PrintedNetwork(with_paper_edges(Model(), samples).part(BEHIND_HOG), PAPER_EDGES)
    ratios = network.evidence({"score": (cues := np.linspace(0.5, 2, 200))})
    assert list(ratios) == ["confidence"] and np.mean(ratios["confidence"] - 2 * (cues - 1)) == pytest.approx(
        0, abs=0.15
    )


def test_edges_that_see_the_same_thing_do_not_count_it_twice():
    edges = {"one": Edge(("cue",)), "copy": Edge(("cue",))}
    _, log_odds = boost(edges, {"cue": CUE}, IS_PERSON, np.ones(len(CUE)), np.full(len(CUE), np.log(0.25)))
    assert np.abs(expit(log_odds) - expit(np.log(0.25) + 2 * (CUE - 1))).mean() < 0.02


def test_an_edge_learns_nothing_from_a_candidate_on_which_it_abstains():
    cue = np.where(np.arange(len(CUE)) % 2, CUE, np.nan)
    _, log_odds = boost({"one": Edge(("cue",))}, {"cue": cue}, IS_PERSON, np.ones(len(CUE)), np.full(len(CUE), -1.4))
    assert (log_odds[::2] == -1.4).all() and np.corrcoef(log_odds[1::2], CUE[1::2])[0, 1] > 0.9


def test_a_linear_edge_learns_the_log_ratio():
    edges, start = {"one": Edge(("cue",), is_linear=True)}, np.full(len(CUE), np.log(0.25))
    learnt, _ = boost(edges, {"cue": CUE}, IS_PERSON, np.ones(len(CUE)), start)
    assert learnt["one"]["line"] == pytest.approx([2, -2], abs=0.1)


def test_a_rising_edge_never_learns_to_fall():
    is_person = np.abs(CUE) < 1
    forests, _ = boost({"one": Edge(("cue",), rises=True)}, {"cue": CUE}, is_person, np.ones(len(CUE)), 0 * CUE)
    ratios = Forest(Part(forests["one"]), 1)(np.linspace(-4, 6, 99)[:, None])
    assert np.diff(ratios).min() >= 0


@pytest.mark.parametrize("network", DEFAULT_EDGES)
def test_the_size_edge_holds_nearness_against_nobody(model, network):
    ratios = Forest(model.part(f"{network}/size"), 1)(np.arange(20.0, 80)[:, None]).clip(
        *DEFAULT_EDGES[network]["size"].bounds
    )
    assert np.diff([*ratios, 0]).min() >= 0 and ratios[0] < -0.5


def test_a_forest_whose_nodes_do_not_fit_is_refused(model):
    part = model.part(f"{BEHIND_HOG}/ground")
    with pytest.raises(InputError, match="damaged"):
        Forest(Part(part | {"children": part["children"] + 10**6}), 1)


def test_the_foreground_share_counts_the_part_of_the_box_in_the_picture():
    mask = np.zeros((50, 100), np.uint8)
    mask[:, :10] = 255
    boxes = np.array([[0, 0, 40, 40], [-20, 0, 40, 40], [100, 0, 40, 40.0]])
    assert foreground_shares(mask, boxes, 200).tolist() == [0.5, 1, 0]
