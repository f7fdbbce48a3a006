"""Floors on real pictures, 1.5 points under what was measured.

The shipped edges have seen these sequences, so the figures guard against a fall, and say nothing of accuracy.
"""

import numpy as np
import pytest

from benchmarks.common import run
from benchmarks.near import figures_of, shown_to
from pedbayes_ros.datasets.source import open_sequence
from pedbayes_ros.evaluation.identity import identity_figures
from pedbayes_ros.pipeline import Pipeline


@pytest.mark.parametrize(
    ("name", "least_q", "least_idf1"), [("ETH-Sunnyday", 74.2, 83.0), ("TUD-Stadtmitte", 79.6, 87.8)]
)
def test_streets(data, model, name, least_q, least_idf1):
    pytest.importorskip("trackeval")
    result = run(open_sequence(data / "sequences" / name), model)
    tracked = result["tracked"]
    q, idf1 = (
        result["validated"].figures()["q"],
        identity_figures(tracked.labels, tracked.rows, list(tracked.found))["idf1"],
    )
    assert q >= least_q and idf1 >= least_idf1, (q, idf1)


def test_near_people_and_empty_rooms(data, model):
    detect = shown_to(Pipeline(model), frames=2)
    figures = {group.name: figures_of(group, detect) for group in sorted((data / "near").iterdir())}
    recalls, false_alarms = np.array(list(figures.values())).T
    assert np.nanmean(recalls) >= 89.3 and np.nanmin(recalls) >= 76.5, figures
    assert false_alarms.mean() <= 0.092 and figures["nobody"][1] <= 0.052, figures
