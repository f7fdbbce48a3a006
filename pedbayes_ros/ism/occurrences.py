"""A spatial occurrence distribution, and the hypotheses that its votes support."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pedbayes_ros import _kernels
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.ism.codebook import Matches

KERNEL = (0.045, 0.07, 0.25)  # radii in x, y and height, as shares of the height


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A person's centre and height, and the votes for it: each one's feature, occurrence and weight."""

    at: tuple[float, float, float]
    feature: Array
    occurrence: Array
    weight: Array

    @property
    def score(self) -> float:
        """Eq. 9. Places and sizes are measured in body heights, in which the growing kernel's volume is constant."""
        return float(self.weight.sum())

    def damped(self) -> "Hypothesis":
        """Each feature counts as the root of its votes: many features that agree then beat one with many votes."""
        totals = np.bincount(self.feature, self.weight)[self.feature]
        return Hypothesis(self.at, self.feature, self.occurrence, self.weight / np.sqrt(totals + 1e-30))


def places(points: Array, at: tuple[float, float, float]) -> Array:
    """For each feature: the centre's offset x, y in body heights, and the body's height in sigmas."""
    x, y, height = at
    return np.column_stack([(x - points[:, 0]) / height, (y - points[:, 1]) / height, height / points[:, 2]])


@dataclass(frozen=True, eq=False)
class Occurrences:
    entry: Array
    source: Array  # the feature that each was learnt from: a row of the mask patches, and of the next two
    places: Array  # as `places` gives them
    signatures: Array
    weight: Array
    original: bool = False

    @classmethod
    def of(cls, entries: Array, weights: Array, places: Array, signatures: Array) -> "Occurrences":
        """One for each entry that each feature matches."""
        source, column = np.nonzero(entries >= 0)
        return cls(entries[source, column].astype(np.int32), source, places, signatures, weights[source, column])

    def joint(self) -> "Occurrences":
        """P_occ: normalised once, so that each entry keeps its prior."""
        return replace(self, weight=self.weight / self.weight.sum())

    def weighted(self, by_entry: Array) -> "Occurrences":
        return replace(self, weight=self.weight * by_entry[self.entry]).joint()

    def as_original(self) -> "Occurrences":
        """Leibe and Schiele's model: each entry is normalised apart, and votes are weighted by p(c | e)."""
        totals = np.bincount(self.entry, self.weight)
        return replace(self, weight=self.weight / totals[self.entry] / np.count_nonzero(totals), original=True)

    @cached_property
    def _voter(self) -> _kernels.Voter:
        return _kernels.Voter(
            self.entry, np.column_stack([self.places[self.source], self.weight]), self.signatures[self.source]
        )

    def _activated(self, matches: Matches) -> _kernels.Matched:
        activation = matches.probability if self.original else np.ones_like(matches.probability)
        return _kernels.Matched(matches.points, matches.entries, activation, matches.signatures)

    def vote(self, matches: Matches, heights_px: tuple[float, float], cell_px: float, size: tuple[int, int]) -> Array:
        """Eq. 8 on a grid of cells, for people whose height is in that range."""
        columns, rows = (int(side / cell_px) + 1 for side in size)
        return self._voter.accumulate(self._activated(matches), *heights_px, cell_px, columns, rows)

    def climb(
        self, matches: Matches, start: tuple[float, ...], steps: int, kernel: tuple[float, ...] = KERNEL
    ) -> Hypothesis:
        """The hypothesis that mean shift reaches from `start`."""
        return Hypothesis(*self._voter.climb(self._activated(matches), start, kernel, steps))
