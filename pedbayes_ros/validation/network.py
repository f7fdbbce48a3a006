"""The Bayesian network (Klinger et al., Eq. 1): the prior odds times one likelihood ratio an edge."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.special import logit

from pedbayes_ros.core.arrays import Array, filled
from pedbayes_ros.core.forest import Forest
from pedbayes_ros.core.model import Part
from pedbayes_ros.validation.edges import Edge

LEAST_POSTERIOR = 1e-3  # no single forest is certain
MOST_TAKEN = 0.9  # the share of a believed detector's log odds that the other edges can take away


class Network:
    """Its forests and lines give log ratios."""

    def __init__(self, part: Part, edges: Mapping[str, Edge]) -> None:
        self.prior_log_odds, self._edges = float(part["prior_log_odds"]), edges
        learnt = {name: arrays for name, edge in edges.items() if edge.features and (arrays := part.part(name))}
        self._functions = {name: _function(edges[name], arrays) for name, arrays in learnt.items()}

    def evidence(self, features: Mapping[str, Array]) -> dict[str, Array]:
        """Each edge's log ratios, with 0 where it abstains. An edge that abstains on every candidate is left out."""
        found, count = {}, len(next(iter(features.values())))
        for name, edge in self._edges.items():
            ratios = features[edge.states] if edge.states else np.full(count, np.nan)
            if name in self._functions:
                table = edge.table(features)
                is_observed = np.isfinite(table).all(axis=1)
                ratios[is_observed] = self._log_ratios(self._functions[name](table[is_observed]), edge)
            if edge.believes:
                stated = features[edge.believes]
                ratios = np.where(np.isnan(stated), ratios, stated - self.prior_log_odds)
            if not np.isnan(ratios).all():
                found[name] = filled(ratios, 0)
        return self._without_veto(found, features)

    def _without_veto(self, evidence: dict[str, Array], features: Mapping[str, Array]) -> dict[str, Array]:
        """Where a believed detector sees somebody, the other edges are weakened until they leave enough of that."""
        for name, edge in self._edges.items():
            if edge.believes and name in evidence:
                belief = features[edge.believes]
                taken = belief - self.prior_log_odds - sum(evidence.values())
                allowed = MOST_TAKEN * belief
                is_vetoed = (belief > 0) & (taken > allowed)
                weight = np.divide(allowed, taken, out=np.ones(len(taken)), where=is_vetoed)
                evidence = {other: ratios if other == name else weight * ratios for other, ratios in evidence.items()}
        return evidence

    def _log_ratios(self, outputs: Array, edge: Edge) -> Array:
        return outputs.clip(*edge.bounds)


class PrintedNetwork(Network):
    """Its forests give posteriors."""

    def _log_ratios(self, outputs: Array, edge: Edge) -> Array:
        """P(x | v) is proportional to P(v | x) / P(v)."""
        return logit(outputs.clip(LEAST_POSTERIOR, 1 - LEAST_POSTERIOR)) - self.prior_log_odds


def _function(edge: Edge, arrays: Part) -> Callable[[Array], Array]:
    if edge.is_linear:
        return lambda table: arrays["line"][0] * table[:, 0] + arrays["line"][1]
    return Forest(arrays, len(edge.features))
