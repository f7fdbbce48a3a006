"""The default instance ISM: a few views of one person, in descriptors that were learnt to tell people apart.

An occurrence is a band across the body: its descriptor, and its height. People turn, so nothing is kept of its column.
A feature that is like it votes for the body's centre, and the occurrence counts once, by its best vote:

    vote = max over the features of cos(occurrence - others, feature - others) - the vote's miss^2

The other people who have been in view are the negatives. Their mean is the origin of that cosine, so that what
everybody here wears says nothing. Against them the votes' weights are learnt, by max-margin (Maji and Malik, 2009).
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from pedbayes_ros.appearance.descriptors import BANDS, COLUMNS, ROWS, Descriptors
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.pyramid import Pyramid

KERNEL_BANDS = 2.0
KEPT_VIEWS, KEPT_OTHERS = 8, 40
TYPICAL_WEIGHT = 4.0  # the mean of the training's people counts as this many others
MARGIN, SLACK_COST, MARGIN_STEPS = 0.5, 0.1, 8
SEARCH_CELLS = 2  # to each side

_MISSES = (np.subtract.outer(np.arange(BANDS), np.arange(BANDS)) / KERNEL_BANDS) ** 2


@dataclass(frozen=True, eq=False)
class Bands:
    descriptors: Array  # (..., BANDS, dimensions)
    visible: Array  # (..., BANDS) from 0 to 1

    @classmethod
    def stack(cls, views: list["Bands"]) -> "Bands":
        return cls(np.array([view.descriptors for view in views]), np.array([view.visible for view in views]))

    def about(self, origin: Array) -> "Bands":
        """As unit vectors from there."""
        offsets = self.descriptors - origin
        return Bands(offsets / (np.linalg.norm(offsets, axis=-1, keepdims=True) + 1e-9), self.visible)


def votes(occurrences: Bands, features: Bands) -> tuple[Array, Array]:
    """Each occurrence's best vote, and how far both views show its place. The leading axes broadcast."""
    cosines = occurrences.descriptors @ features.descriptors.swapaxes(-1, -2)
    shown = np.where(features.visible[..., None, :] > 0, cosines - _MISSES, -1)
    return shown.max(axis=-1), np.minimum(occurrences.visible, features.visible)


def max_margin(prior: Array, differences: Array) -> Array:
    """The w >= 0 that minimises |w - prior|^2 / 2 + C mean(max(0, MARGIN - w . d)), by steps on the dual."""
    gram, shortfall = differences @ differences.T, MARGIN - differences @ prior
    multipliers, step = np.zeros(len(gram)), 1 / (np.abs(gram).sum(axis=1) + 1e-9)
    for _ in range(MARGIN_STEPS):
        multipliers = np.clip(multipliers + step * (shortfall - gram @ multipliers), 0, SLACK_COST / len(gram))
    return np.maximum(prior + multipliers @ differences, 0)


class LearntInstance:
    def __init__(self, prior_weights: Array, typical: Array) -> None:
        self._prior_weights, self._typical = prior_weights, typical
        self._views: list[Bands] = []
        self._others: deque[Bands] = deque(maxlen=KEPT_OTHERS)

    def learn(self, features: Bands, of_others: list[Bands]) -> None:
        self._others.extend(of_others)
        if len(self._views) == KEPT_VIEWS:
            del self._views[self._best_explained(features)]
        self._views.append(features)

        others = Bands.stack([Bands(self._typical, np.full(BANDS, TYPICAL_WEIGHT)), *self._others])
        shown = others.visible[..., None]
        self._origin = (others.descriptors * shown).sum(axis=0) / shown.sum(axis=0)
        self._occurrences = Bands.stack(self._views).about(self._origin)
        self._weights = self._prior_weights
        if self._others and len(self._views) > 1:
            own = self._votes_of(self._occurrences, leave_out=np.eye(len(self._views), dtype=bool))
            theirs = self._votes_of(Bands.stack(list(self._others)).about(self._origin), leave_out=np.array(False))
            self._weights = max_margin(self._prior_weights, own.mean(axis=0) - theirs) + 1e-6

    def scores(self, features: Bands) -> Array:
        """The weighted vote: its mean over the views, and that of the best."""
        found, shared = votes(self._occurrences, features.about(self._origin))
        weights = self._weights * shared + 1e-9
        sums, totals = (weights * found).sum(axis=1), weights.sum(axis=1)
        is_comparable = totals >= totals.max() / 2
        return np.array([sums.sum() / totals.sum(), (sums / totals)[is_comparable].max()])

    def _votes_of(self, examples: Bands, leave_out: Array) -> Array:
        """(examples, BANDS), as the mean over the model's views."""
        found, shared = votes(self._occurrences, Bands(examples.descriptors[:, None], examples.visible[:, None]))
        shared = shared * ~leave_out[..., None]
        return (found * shared).sum(axis=1) / (shared.sum(axis=1) + 1e-3)

    def _best_explained(self, features: Bands) -> int:
        """So a view from behind stays, and legs do not replace a whole body."""
        found, shared = votes(self._occurrences, features.about(self._origin))
        return int(((self._occurrences.visible - shared * found) @ self._prior_weights).argmin())


class LearntMatcher:
    name = "learnt"

    def __init__(self, part: Part, silhouette: Array) -> None:
        self._descriptors = Descriptors(part.part("stem"), silhouette)
        self._projection, self._typical = part["projection"], part["typical"]

    def describe(self, picture: Pyramid, box: Array, visible: Array) -> Bands:
        bands, shown = self._descriptors.bands(self._descriptors.cells(picture, box), visible)
        return Bands(bands @ self._projection, shown)

    def instance(self) -> LearntInstance:
        return LearntInstance(self._descriptors.band_weights, self._typical)

    def find(self, instance: LearntInstance, picture: Pyramid, box: Array) -> Array:
        wide, scores = self._descriptors.cells(picture, box, COLUMNS + 2 * SEARCH_CELLS), []
        for left in range(2 * SEARCH_CELLS + 1):
            bands, shown = self._descriptors.bands(wide[:, left : left + COLUMNS])
            scores.append(instance.scores(Bands(bands @ self._projection, shown))[0])
        return box + np.array([(np.argmax(scores) - SEARCH_CELLS) * box[3] / ROWS, 0, 0, 0])
