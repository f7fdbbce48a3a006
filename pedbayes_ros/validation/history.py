"""What earlier frames showed of each chain of candidates."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array

MEMORY_S = 0.4
MAX_AGE_S = 2.0


@dataclass(frozen=True, eq=False)
class _Past:
    sums: Array
    weights: Array
    born_s: float


class History:
    """Fading means. A mean, unlike a sum, does not grow by seeing the same lamp post again."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._chains: dict[int, _Past] = {}
        self._time_s = 0.0

    def update(self, chains: Array, scores: Array, time_s: float) -> tuple[Array, Array]:
        """The means of each chain's earlier `scores` (N, kinds), and its age. With no past, the present stands in."""
        fading, self._time_s = np.exp((self._time_s - time_s) / MEMORY_S), time_s
        newborn = _Past(np.zeros(scores.shape[1]), np.zeros(scores.shape[1]), time_s)
        pasts = [self._chains.get(chain, newborn) for chain in chains.tolist()]
        sums, weights = np.array([past.sums for past in pasts]), np.array([past.weights for past in pasts])
        born_s = np.array([past.born_s for past in pasts])
        means = np.divide(sums, weights, out=scores.copy(), where=weights > 0)

        sums, weights = fading * sums + np.nan_to_num(scores), fading * weights + np.isfinite(scores)
        self._chains = dict(zip(chains.tolist(), map(_Past, sums, weights, born_s), strict=True))
        return means, np.minimum(time_s - born_s, MAX_AGE_S)
