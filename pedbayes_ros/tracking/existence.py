"""The log odds that a person is where the filter says. They fall only where that person would have been detected.

Frames that are closer in time than a spell of misses, tau, say the same. So a frame counts as dt / tau of a trial:

    odds' = odds * (1 - P(detected | place)) ** (dt / tau)        after a miss

Sightings are no independent trials either. They draw the odds up to those of one sighting, and never beyond, so a
steady doubt stays a doubt.
"""

import numpy as np
from scipy.special import logit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.scene import scale

SURE = 3.0  # no sighting counts for more, and sightings that add up to it confirm somebody
LINKED = 0.65  # what it adds there that a sighting is where one was expected: five of them always confirm
POSSIBLE = float(logit(scale.POSSIBLE))  # somebody near is held while above this
LOST = -10.0  # somebody must be recognised, and not just followed


def of_sighting(probability: Array, threshold: Array) -> Array:
    """Log odds, which are 0 at the validator's threshold."""
    return np.minimum(logit(probability) - logit(threshold), SURE)


def after_sighting(existence: Array, sighting: Array, trials: float) -> Array:
    """Whoever is validated exists, however long they were missed."""
    if_validated = np.maximum(existence, sighting + (1 - trials) * np.minimum(np.maximum(existence, 0) - sighting, 0))
    return np.where(sighting > 0, if_validated, existence)


def after_miss(existence: Array, detection_probability: Array, weak_sighting: Array, trials: float) -> Array:
    """A sighting that is too weak to be validated counts against them no more than none."""
    return existence + trials * np.maximum(np.log1p(-detection_probability), weak_sighting)
