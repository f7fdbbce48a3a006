"""What earlier frames showed of each chain of candidates."""

import numpy as np

from pedbayes_ros.core.arrays import Array

MEMORY_S = 0.4


class History:
    """A fading mean. A mean, unlike a sum, does not grow by seeing the same lamp post again."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._chains: dict[int, Array] = {}  # the faded sum of the scores, and that of their weights
        self._time_s = 0.0

    def update(self, chains: Array, scores: Array, time_s: float) -> Array:
        """The mean of each chain's earlier `scores`. With no past, the present stands in."""
        fading, self._time_s = np.exp((self._time_s - time_s) / MEMORY_S), time_s
        sums, weights = np.array([self._chains.get(chain, (0.0, 0.0)) for chain in chains.tolist()]).T
        pasts = np.column_stack([fading * sums + scores, fading * weights + 1])
        self._chains = dict(zip(chains.tolist(), pasts, strict=True))
        return np.divide(sums, weights, out=scores.copy(), where=weights > 0)
