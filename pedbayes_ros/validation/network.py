"""The Bayesian network (Klinger et al., Eq. 1): the prior odds times one likelihood ratio an edge."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.model import Model
from pedbayes_ros.validation.forest import Forest


@dataclass(frozen=True)
class Edge:
    features: tuple[str, ...]
    bounds: tuple[float, float] = (-np.inf, np.inf)  # of its log ratio

    def table(self, features: Mapping[str, Array]) -> Array:
        return np.column_stack([features[name] for name in self.features])


PAPER_EDGES = {
    "confidence": Edge(("score",)),
    "rectangle": Edge(("left", "top", "right", "bottom")),
    "foreground": Edge(("foreground",)),
}
# The lower bounds keep a child, a person on a ramp, a distant one and one who stands still.
DEFAULT_EDGES = {
    "confidence": Edge(("confidence", "standing")),
    "look": Edge(("look", "agreement")),
    "ground": Edge(("misfit",), (-1.5, 1.5)),
    "size": Edge(("height_px",), (-2.5, 1.0)),
    "occlusion": Edge(("covered", "duplicate")),
    "history": Edge(("past_look", "past_confidence", "age_s")),
    "foreground": Edge(("foreground",), (-1.0, 2.0)),
}
EDGES = {"paper": PAPER_EDGES, "default": DEFAULT_EDGES}
LEAST_POSTERIOR = 1e-3  # no single forest is certain


class Network:
    def __init__(self, model: Model, name: str) -> None:
        self.prior_log_odds = float(model.part(name)["prior_log_odds"])
        self._edges, self._as_printed = EDGES[model.recipe], model.recipe == "paper"
        parts = {edge: model.part(f"{name}/{edge}") for edge in self._edges}
        self._forests = {edge: Forest(part, len(self._edges[edge].features)) for edge, part in parts.items() if part}

    def evidence(self, features: Mapping[str, Array]) -> dict[str, Array]:
        """The log ratio of each edge that was learnt and whose observation is there."""
        ratios = {}
        for name, forest in self._forests.items():
            edge = self._edges[name]
            if all(feature in features for feature in edge.features):
                output = forest(edge.table(features))
                ratios[name] = self._from_posterior(output) if self._as_printed else output.clip(*edge.bounds)
        return ratios

    def _from_posterior(self, posterior: Array) -> Array:
        """P(x | v) is proportional to P(v | x) / P(v)."""
        return logit(posterior.clip(LEAST_POSTERIOR, 1 - LEAST_POSTERIOR)) - self.prior_log_odds
