"""The log odds that a person is where the filter says. They fall only where that person should have been seen."""

import numpy as np
from scipy.special import logit

from pedbayes_ros.core.arrays import Array

LOST, CONFIRMED, MOST = -10.0, 3.0, 5.0  # below the first, somebody must be recognised; at the second, they get an id
AGAIN = 0.3  # what it is worth that a candidate is where one was expected
LEAST_VALIDATED = 0.65  # and that it is validated, however barely: five such sightings confirm somebody
SUREST = 0.98  # of a single sighting's probability
MISS_PER_S = 12.0  # in plain view, far away
NEAR_M, NEAR_POWER = 3.0, 1.5  # within this range, a detector loses people for longer spells, the nearer the longer
SPRAWLED_SHARE = 0.3  # and so it does those who sit or lie


def after_sighting(existence: Array, probability: Array, threshold: Array) -> Array:
    """Whoever is validated exists, however long they were missed."""
    margin = logit(probability.clip(1 - SUREST, SUREST)) - logit(threshold.clip(1 - SUREST, SUREST))
    if_validated = np.maximum(existence, 0) + np.maximum(margin + AGAIN, LEAST_VALIDATED)
    return np.minimum(np.where(probability > threshold, if_validated, existence + margin + AGAIN), MOST)


def after_miss(existence: Array, in_view: Array, range_m: Array, is_sprawled: Array, elapsed_s: float) -> Array:
    """`in_view` is the share of each that is in the picture and not covered."""
    rate = MISS_PER_S * np.minimum(range_m / NEAR_M, 1) ** NEAR_POWER * np.where(is_sprawled, SPRAWLED_SHARE, 1)
    return existence - rate * in_view * elapsed_s
