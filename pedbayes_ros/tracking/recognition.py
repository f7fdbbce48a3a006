"""How likely it is that a young track is somebody who was lost."""

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance, View
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import share_in_picture
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.state import DIMENSIONS, POSITION, VELOCITY, LinesOfSight
from pedbayes_ros.tracking import association
from pedbayes_ros.tracking.association import NEVER
from pedbayes_ros.tracking.track import Resemblance, Track, beliefs_of

# Prior log odds against a stranger, of somebody who walks on: where they could not be seen, and where they could.
UNOBSERVED, MISSED = 0.0, -2.5
# Of a young track from a lost person, as standard deviations: sideways and away, as shares of the range; and in speed.
STRANGER_SIGMAS = np.array([0.6, 0.6, 1.8])
LOST_SIGMAS = np.array([0.02, 0.12, 0.2])  # the last boxes before a loss are often on a part of the person
# People also turn back. That share of them does, most within that time, and from no further than they can hurry.
RETURNING_SHARE, RETURN_S, FASTEST_M_S = 0.3, 10.0, 3.0
DUPLICATE_S = 0.35  # how long one person may have had two boxes
HOPELESS = -6.0  # below these log odds, the ISM is not asked


def log_odds(
    lost: list[Track], young: dict[Track, View], appearance: Appearance, scene: Scene, newcomers_per_s: float
) -> Array:
    """For each lost person and each young track, with all rivals taken into account."""
    if not lost or not young:
        return np.zeros((len(lost), len(young)))
    tracks, views = list(young), list(young.values())
    gains = _by_whereabouts(lost, tracks, scene, newcomers_per_s)
    were_side_by_side = np.array([[old.seen_s >= new.born_s + DUPLICATE_S for new in tracks] for old in lost])
    gains[were_side_by_side] = NEVER

    is_asked = gains + appearance.log_ratios([old.likeness for old in lost], views, False) > HOPELESS
    for j in np.flatnonzero(is_asked.any(axis=0)):
        appearance.describe(views[j])
    ratios = appearance.log_ratios([old.likeness for old in lost], views, is_asked)
    for i, j in zip(*np.nonzero(~were_side_by_side), strict=True):
        resemblance = tracks[j].resemblances.setdefault(lost[i].id, Resemblance())
        gains[i, j] += resemblance.add(ratios[i, j], views[j], scene.time_s)
    return association.against_rivals(gains)


def _by_whereabouts(lost: list[Track], young: list[Track], scene: Scene, newcomers_per_s: float) -> Array:
    """Either they have walked on to where the young track is, or they have come back.

    A return competes with the arrival of strangers. It is likely in a room that one person uses, and not in a street.
    """
    old, new = beliefs_of(lost).merged(), beliefs_of(young).merged()
    line = LinesOfSight.to(new.mean[:, POSITION], scene)
    axes = np.zeros((len(young), 3, DIMENSIONS))
    axes[:, 0, POSITION], axes[:, 1, POSITION] = np.array([line.across, line.away]) / line.range_m[:, None]
    axes[:, 2, VELOCITY] = line.across
    innovation = np.einsum("yij,lyj->lyi", axes, new.mean - old.mean[:, None])
    covariance = axes @ (new.covariance + old.covariance[:, None]) @ axes.transpose(0, 2, 1) + np.diag(LOST_SIGMAS**2)
    by_motion = association.log_ratios(innovation, covariance, STRANGER_SIGMAS**2)
    is_in_picture = share_in_picture(np.array([track.box for track in lost]), scene.view.size) > 0
    priors = np.where(is_in_picture, np.clip([track.existence for track in lost], MISSED, UNOBSERVED), NEVER)
    walked_on = priors[:, None] + by_motion

    unseen_s = np.array([[scene.time_s - track.seen_s] for track in lost])
    last_places = np.array([track.last_place for track in lost])
    distances_m = np.linalg.norm(new.mean[:, POSITION] - last_places[:, None], axis=2)
    is_within_reach = distances_m < FASTEST_M_S * unseen_s + LOST_SIGMAS[1] * line.range_m
    returns_per_s = RETURNING_SHARE * RETURN_S / (RETURN_S + unseen_s) ** 2
    came_back = np.where(is_within_reach, np.log(returns_per_s / newcomers_per_s), NEVER)
    return np.logaddexp(walked_on, came_back)
