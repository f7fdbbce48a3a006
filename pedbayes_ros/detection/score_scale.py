"""What another detector's scores mean, whatever their scale."""

import numpy as np
from scipy.special import logit

from pedbayes_ros.core.arrays import Array

LEAST_PROBABILITY, MOST_PROBABILITY = 0.01, 0.99
REMEMBERED_SCORES = 3000
RANKS, RANK_PROBABILITIES = (0, 0.6, 1), (0.05, 0.5, 0.95)  # over half of a detector's boxes are its weak ones
RANKED = "the detector's scores are not from 0 to 1, so they count by their rank: let it send its weak boxes too"


class ScoreScale:
    """A score from 0 to 1 is a probability. From the first that is not, all count by their rank.

    The rank is taken among the scores of runners-up: boxes that had a better one in their frame. So somebody who is
    alone is believed, however their score wavers. The scale belongs to the detector, and outlasts an epoch.
    """

    def __init__(self) -> None:
        self._runners_up = np.zeros(0)
        self.notes: list[str] = []

    def log_odds(self, scores: Array) -> Array:
        self._runners_up = np.r_[self._runners_up, scores[scores < scores.max(initial=-np.inf)]][-REMEMBERED_SCORES:]
        if ((scores < 0) | (scores > 1)).any():
            self.notes = [RANKED]
        probability = np.interp(self._ranks(scores), RANKS, RANK_PROBABILITIES) if self.notes else scores
        return logit(probability.clip(LEAST_PROBABILITY, MOST_PROBABILITY))

    def _ranks(self, scores: Array) -> Array:
        lower = np.searchsorted(np.sort(self._runners_up), scores)
        return (lower + 1) / (len(self._runners_up) + 1)
