"""The model of one person: the part of the general model that explained them (Seemann et al., Sec. 4.2)."""

import numpy as np

from pedbayes_ros.ism.codebook import Matches
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.ism.occurrences import Hypothesis, Occurrences, places

KERNEL = (0.06, 0.06, 0.3, 40.0)
POWER, PRIOR_POWER = 1.0, 1.0


def specialise(general: GeneralModel, matches: Matches, hypothesis: Hypothesis) -> Occurrences:
    """One sighting's occurrences: each feature and entry that voted for it, weighted by that support and the prior."""
    strongest_first = np.argsort(-hypothesis.weight, kind="stable")
    occurrence = hypothesis.occurrence[strongest_first]
    feature, entry = hypothesis.feature[strongest_first], general.occurrences.entry[occurrence]
    _, first, pair = np.unique(feature * len(general.priors) + entry, return_index=True, return_inverse=True)
    support = np.bincount(pair, hypothesis.weight[strongest_first])
    place = places(matches.points[feature[first]], hypothesis.at)
    weight = general.priors[entry[first]] ** PRIOR_POWER * support**POWER
    return Occurrences(entry[first], place, weight, general.occurrences.patch[occurrence[first]]).joint()


def combine(sightings: list[Occurrences]) -> Occurrences:
    columns = (np.concatenate([getattr(s, name) for s in sightings]) for name in ("entry", "place", "weight", "patch"))
    return Occurrences(*columns).joint()
