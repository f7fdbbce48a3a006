"""What another detector's scores mean, whatever their scale."""

import numpy as np
from scipy.special import logit

from pedbayes_ros.core.arrays import Array

LEAST_PROBABILITY, MOST_PROBABILITY = 0.01, 0.99
REMEMBERED_SCORES, RECENT_SCORES, ODD_SHARE = 3000, 300, 0.1
RANKS, RANK_PROBABILITIES = (0, 0.6, 1), (0.05, 0.5, 0.95)  # over half of a detector's boxes are its weak ones
RANKED = "the detector's scores are no probabilities, so they count by their rank: let it send its weak boxes too"


class ScoreScale:
    """Scores are probabilities while nearly all recent ones lie from 0 to 1, and people reach a half. Else they
    count by their rank.

    The rank is taken among the scores of runners-up: boxes that had a better one in their frame. So somebody who is
    alone is believed, however their score wavers. The scale belongs to the detector, and outlasts an epoch.
    """

    def __init__(self) -> None:
        self._recent = self._runners_up = self._of_people = np.zeros(0)
        self.notes: list[str] = []

    def log_odds(self, scores: Array, is_on_somebody: Array) -> Array:
        """`is_on_somebody` marks the boxes that the person network is sure of."""
        self._recent = np.r_[self._recent, scores][-RECENT_SCORES:]
        self._of_people = np.r_[self._of_people, scores[is_on_somebody]][-RECENT_SCORES:]
        self._runners_up = np.r_[self._runners_up, scores[scores < scores.max(initial=-np.inf)]][-REMEMBERED_SCORES:]
        is_odd = np.count_nonzero((self._recent < 0) | (self._recent > 1)) > ODD_SHARE * len(self._recent)
        is_low = np.count_nonzero(self._of_people < 0.5) > (1 - ODD_SHARE) * len(self._of_people)
        self.notes = [RANKED] if is_odd or is_low else []
        probability = np.interp(self._ranks(scores), RANKS, RANK_PROBABILITIES) if self.notes else scores
        return logit(probability.clip(LEAST_PROBABILITY, MOST_PROBABILITY))

    def _ranks(self, scores: Array) -> Array:
        lower = np.searchsorted(np.sort(self._runners_up), scores)
        return (lower + 1) / (len(self._runners_up) + 1)
