"""An appearance codebook."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros import _kernels
from pedbayes_ros.core.arrays import TINY, Array
from pedbayes_ros.core.table import Table
from pedbayes_ros.ism.features import Features

MIN_SIMILARITY = 0.45
MOST_MATCHES = 3
SOFTNESS = 0.05  # of p(c | e), in units of similarity


@dataclass(frozen=True, eq=False)
class Matches(Table):
    """Features with the entries that they match."""

    points: Array  # (N, 4) x, y, sigma, grey level
    entries: Array  # (N, MOST_MATCHES), -1 for none
    probability: Array  # p(c | e) of each
    signatures: Array  # (N, D) what an instance model compares, besides the entry


@dataclass(frozen=True, eq=False)
class Codebook:
    """Descriptors are compared after whitening. Else a few bland entries match all clutter, and outvote the rest."""

    mean: Array
    whitening: Array
    entries: Array

    def whiten(self, descriptors: Array) -> Array:
        white = (descriptors - self.mean) @ self.whitening
        return white / np.maximum(np.linalg.norm(white, axis=1, keepdims=True), np.float32(TINY))

    def match(self, features: Features, least_similarity: float = MIN_SIMILARITY) -> Matches:
        white = self.whiten(features.descriptors)
        parts = np.array_split(white, len(white) // 64 + 1)  # each part's similarities fit in the cache
        similarities = (part @ self.entries.T for part in parts)
        found = np.vstack([_kernels.best_matches(one, least_similarity, MOST_MATCHES) for one in similarities])
        weights = np.exp((np.einsum("nd,nmd->nm", white, self.entries[found]) - 1) / SOFTNESS) * (found >= 0)
        return Matches(features.points, found, weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30), white)
