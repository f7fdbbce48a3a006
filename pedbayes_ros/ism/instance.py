"""The model of one person: their own occurrences, from a few views (Seemann et al., Sec. 4.2).

A feature activates the occurrences of the entries that it matches, and each votes for the body's centre. Those of a
part that is covered are silent, and are not held against the person. One departure tells people apart better: a vote
also fades with the distance between the feature's signature and the occurrence's.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from pedbayes_ros.core.arrays import TINY, Array
from pedbayes_ros.core.table import Table
from pedbayes_ros.ism.codebook import Matches
from pedbayes_ros.ism.features import BODY_PX
from pedbayes_ros.ism.occurrences import Occurrences, places

BODY = (0.0, 0.0, BODY_PX)  # features are given about the body's centre, at this height
SHARP_KERNEL = (0.08, 0.06, 0.4)
KEPT_VIEWS = 8
SEARCH_PX = np.linspace(-24, 24, 7)  # to the sides, where mean shift starts


@dataclass(frozen=True, eq=False)
class InstanceView(Table):
    """The features that were found on them in one picture."""

    entries: Array
    places: Array
    signatures: Array
    weights: Array

    @classmethod
    def of(cls, matches: Matches, weights: Array) -> "InstanceView":
        return cls(matches.entries, places(matches.points, BODY), matches.signatures, weights / (weights.sum() + TINY))


def under(grid: Array, places: Array) -> Array:
    """The values of a grid of square cells, which spans a body's height, under the features of those places."""
    cells = (np.array(grid.shape) / 2 - len(grid) * places[:, 1::-1]).astype(int)
    return grid.take(np.ravel_multi_index(tuple(cells.T), grid.shape, mode="clip"))


class InstanceModel:
    """It never changes, so it can be shared."""

    def __init__(self, kernel: tuple[float, ...], *views: InstanceView) -> None:
        self._kernel, self._views, self._all = kernel, views, reduce(InstanceView.followed_by, views)
        self._view_of = np.repeat(np.arange(len(views)), list(map(len, views)))
        weights = np.broadcast_to(self._all.weights[:, None], self._all.entries.shape)
        self._occurrences = Occurrences.of(self._all.entries, weights, self._all.places, self._all.signatures)

    def with_view(self, view: InstanceView, matches: Matches) -> "InstanceModel":
        """It replaces the view that it explains best. So one from behind stays, and legs replace no whole body."""
        spare = self._votes(matches).argmax() if len(self._views) == KEPT_VIEWS else None
        return InstanceModel(self._kernel, *(own for i, own in enumerate(self._views) if i != spare), view)

    def score(self, matches: Matches, visible: Array) -> float:
        """The root of the share of its possible votes that those features give, in the view that gets most."""
        possible = np.bincount(self._view_of, self._all.weights * under(visible, self._all.places), len(self._views))
        shares = self._votes(matches) / np.maximum(possible, possible.max() / 2 + TINY)
        return min(float(shares.max()), 1) ** 0.5

    def find(self, matches: Matches) -> tuple[float, float, float]:
        """The centre and the height for which the votes gather, near those of `BODY`."""
        modes = (self._occurrences.climb(matches, (x, 0, BODY_PX), 2, SHARP_KERNEL) for x in SEARCH_PX)
        return max(modes, key=lambda mode: mode.score).at

    def _votes(self, matches: Matches) -> Array:
        """Eq. 9 for each view. A learnt feature counts once, by its best vote, however many entries it has."""
        hypothesis, best = self._occurrences.climb(matches, BODY, 0, self._kernel), np.zeros(len(self._all), np.float32)
        np.maximum.at(best, self._occurrences.source[hypothesis.occurrence], hypothesis.weight)
        return np.bincount(self._view_of, best, len(self._views))
