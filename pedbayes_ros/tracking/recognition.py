"""How likely it is that a young track is somebody who was lost."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance
from pedbayes_ros.appearance.likeness import View
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import share_in_picture
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.state import DIMENSIONS, POSITION, VELOCITY, LinesOfSight
from pedbayes_ros.tracking import association
from pedbayes_ros.tracking.association import NEVER
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.tracks import Tracks

# Prior log odds against a stranger, of somebody who walks on: where they could not be seen, and where they could.
UNOBSERVED, MISSED = 0.0, -2.5
# Of a young track from a lost person, as standard deviations: sideways and away, as shares of the range; and in speed.
STRANGER_SIGMAS = np.array([0.6, 0.6, 1.8])
LOST_SIGMAS = np.array([0.02, 0.12, 0.2])  # the last boxes before a loss are often on a part of the person
# People also turn back. That share of them does, most within that time, and from no further than they can hurry.
RETURNING_SHARE, RETURN_S, FASTEST_M_S = 0.3, 10.0, 3.0
DUPLICATE_S = 0.35  # how long one person may have had two boxes
INDEPENDENT_S, MOST_INDEPENDENT = 0.5, 2.0  # views of one person that are closer in time say the same
HOPELESS = -6.0  # so far below the best log odds by colour, the ISM is not asked


@dataclass(eq=False)
class Resemblance:
    """How like somebody known a track has looked so far."""

    total: float = 0.0
    weight: float = 0.0
    first_s: float | None = None

    def add(self, log_ratio: float, view: View, time_s: float) -> float:
        """Gives the log ratio of all the views together. Those that show more, and to the ISM too, count for more."""
        witnesses = 1 if view.matches is None else 2
        weight = witnesses * float(view.histogram.sum()) ** 2 + 1e-3
        self.total, self.weight = self.total + weight * log_ratio, self.weight + weight
        self.first_s = time_s if self.first_s is None else self.first_s
        independent_views = min(1 + (time_s - self.first_s) / INDEPENDENT_S, MOST_INDEPENDENT)
        return self.total / self.weight * independent_views**0.5


def log_odds(
    tracks: Tracks, of_lost: Array, of_young: Array, seen: Observations, appearance: Appearance, newcomers_per_s: float
) -> tuple[Array, Array]:
    """For each lost person and each young track: with all rivals taken into account, and by motion alone."""
    if not len(of_lost) or not len(of_young):
        return (np.zeros((len(of_lost), len(of_young))),) * 2
    lost, young, scene = tracks[of_lost], tracks[of_young], seen.people.scene
    views, likenesses = [seen.views[row] for row in young.row], list(lost.likeness)
    were_side_by_side = lost.seen_s[:, None] >= young.born_s + DUPLICATE_S
    by_motion = np.where(were_side_by_side, NEVER, _by_whereabouts(lost, young, scene, newcomers_per_s))

    by_colour = by_motion + appearance.log_ratios(likenesses, views, False)
    is_asked = by_colour > np.maximum(by_colour.max(axis=0), 0) + HOPELESS
    for j in np.flatnonzero(is_asked.any(axis=0)):
        appearance.describe(views[j])
    ratios, gains = appearance.log_ratios(likenesses, views, is_asked), by_motion.copy()
    for i, j in zip(*np.nonzero(~were_side_by_side), strict=True):
        resemblance = young.resemblances[j].setdefault(lost.id[i], Resemblance())
        gains[i, j] += resemblance.add(ratios[i, j], views[j], scene.time_s)
    return association.against_rivals(gains), by_motion


def _by_whereabouts(lost: Tracks, young: Tracks, scene: Scene, newcomers_per_s: float) -> Array:
    """Either they have walked on to where the young track is, or they have come back.

    A return competes with the arrival of strangers. It is likely in a room that one person uses, and not in a street.
    """
    old, new = lost.states, young.states
    line = LinesOfSight.to(new.mean[:, POSITION], scene)
    axes = np.zeros((len(young), len(LOST_SIGMAS), DIMENSIONS))
    axes[:, 0, POSITION], axes[:, 1, POSITION] = np.array([line.across, line.away]) / line.range_m[:, None]
    axes[:, 2, VELOCITY] = line.across
    innovation = np.einsum("yij,lyj->lyi", axes, new.mean - old.mean[:, None])
    covariance = axes @ (new.covariance + old.covariance[:, None]) @ axes.transpose(0, 2, 1) + np.diag(LOST_SIGMAS**2)
    by_motion = association.log_ratios(innovation, covariance, STRANGER_SIGMAS**2)
    is_in_picture = share_in_picture(lost.box, scene.view.size) > 0
    priors = np.where(is_in_picture, np.clip(lost.existence, MISSED, UNOBSERVED), NEVER)
    walked_on = priors[:, None] + by_motion

    unseen_s = scene.time_s - lost.seen_s[:, None]
    distances_m = np.linalg.norm(new.mean[:, POSITION] - lost.last_place[:, None], axis=2)
    is_within_reach = distances_m < FASTEST_M_S * unseen_s + LOST_SIGMAS[1] * line.range_m
    returns_per_s = RETURNING_SHARE * RETURN_S / (RETURN_S + unseen_s) ** 2
    came_back = np.where(is_within_reach, np.log(returns_per_s / newcomers_per_s), NEVER)
    return np.logaddexp(walked_on, came_back)
