"""Learns what a detector's scores mean, with no labels and whatever their scale."""

import numpy as np

from pedbayes_ros.core.arrays import Array

MEMORY = 3000
NEIGHBOURS = 0.06  # of the memory, on each side


class ScoreMeaning:
    """A score means what the second look has lately said of boxes that scored about as well. Only order matters."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._scores, self._beliefs = np.zeros(0), np.zeros(0)

    def update(self, scores: Array, beliefs: Array) -> Array:
        """For each score (N, 2): the log odds of a person, and the share of people who have scored lower."""
        self._scores = np.r_[self._scores, scores][-MEMORY:]
        self._beliefs = np.r_[self._beliefs, beliefs][-MEMORY:]
        order = np.argsort(self._scores)
        ranked, summed = self._scores[order], np.r_[0, np.cumsum(self._beliefs[order])]
        first, last = np.searchsorted(ranked, scores, "left"), np.searchsorted(ranked, scores, "right")
        standing = (summed[first] + summed[last] + 1) / (2 * summed[-1] + 2)
        # A score above all others is not dragged down by them: the first person after an hour of clutter has one.
        reach = np.minimum(int(NEIGHBOURS * len(ranked)) + 3, 2 * (len(ranked) - last) + 3)
        first, last = np.maximum(first - reach, 0), np.minimum(last + reach, len(ranked))
        people = summed[last] - summed[first]
        return np.column_stack([np.log((people + 0.5) / (last - first - people + 0.5)), standing])
