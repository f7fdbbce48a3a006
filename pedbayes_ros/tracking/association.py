"""Who is who. Each gain is the log odds of "the same person" against "somebody new, or nobody"."""

import numpy as np

from pedbayes_ros import _kernels
from pedbayes_ros.appearance.appearance import Appearance
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.scene.measurement import SIZE
from pedbayes_ros.scene.state import States, expected
from pedbayes_ros.tracking import filter as kalman
from pedbayes_ros.tracking.existence import LOST
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.tracks import MISSED, Tracks

# Prior log odds, against a person who was in the last frame: of one who was not, and of one who has no id yet.
ABSENT, UNCONFIRMED = -3.0, -2.0
CLUTTER_ODDS = 4.0  # false candidates against new people
# The scatter of a stranger's measurements: the three angles in body heights, and the log of the width.
STRANGER_SIGMAS = np.array([4.0, 1.0, 1.0, 1.0])
WIDEST_STATURE = 0.5  # beyond this, the picture itself bounds where a stranger can be
CHANGED_LOOKS = -2.5  # log odds that somebody looks quite different for a moment, in a shadow or behind a post
OTHER_CLOTHES, NEVER = -2.0, -50.0
TAIL_DEGREES = 6.0  # of the Student distribution that judges an innovation
FRESH_S = 1.2  # after a longer gap, somebody else may stand in their place


def associate(tracks: Tracks, seen: Observations, appearance: Appearance, last_s: float) -> Array:
    """The row of `seen` that continues each track. Motion and colour decide."""
    rows, was_seen = np.full(len(tracks), MISSED), tracks.seen_s >= last_s
    own = np.flatnonzero(((tracks.existence > LOST) | tracks.may_be_held(last_s)) & (was_seen | tracks.is_well_placed))
    if not len(own) or not seen.views:
        return rows
    is_fresh = (was_seen | (tracks.existence > 0)) & (seen.people.scene.time_s - tracks.seen_s <= FRESH_S)
    priors = ABSENT * ~was_seen + UNCONFIRMED * (tracks.id == 0)
    by_colour = appearance.log_ratios(list(tracks.likeness[own]), seen.views, is_asked=False)
    gains = by_motion(tracks.states[own], seen) + priors[own, None] + by_appearance(by_colour, is_fresh[own, None])
    continued, by = best_pairs(gains)
    rows[own[continued]] = by
    return rows


def by_motion(states: States, seen: Observations) -> Array:
    """The gains (tracks, sightings) from the filter's innovations."""
    measured = seen.measured
    values, jacobian = expected(states.mean, seen.people.scene)
    projected = jacobian @ states.covariance @ jacobian.transpose(0, 2, 1)
    covariance = projected[:, None] + measured.variances[..., None] * np.eye(len(STRANGER_SIGMAS))
    stranger_sigmas = np.tile(STRANGER_SIGMAS, (len(measured), 1))
    stranger_sigmas[:, :SIZE] *= np.minimum(measured.stature, WIDEST_STATURE)[:, None]
    innovation = kalman.innovations(measured.values, values[:, None])
    gains = log_ratios(innovation, covariance, stranger_sigmas**2 + measured.variances)

    threshold, probability = seen.people.threshold, seen.people.probability
    odds_of_clutter = (1 / probability - 1) * threshold / (1 - threshold)  # 1 at the validator's bar
    return gains - np.log1p(CLUTTER_ODDS * odds_of_clutter)


def by_appearance(log_ratios: Array, is_fresh: Array) -> Array:
    """Only somebody who was there a moment ago may look different. For anybody else, other clothes are a veto."""
    vetoed = np.where(log_ratios < OTHER_CLOTHES, NEVER, log_ratios)
    return np.where(is_fresh, np.logaddexp(log_ratios, CHANGED_LOOKS), vetoed)


def best_pairs(gains: Array) -> tuple[Array, Array]:
    """The assignment that gains most, as rows and columns."""
    from scipy.optimize import linear_sum_assignment  # 24 MB, which the other nodes need not load

    rows, columns = linear_sum_assignment(np.maximum(gains, 0), maximize=True)
    return rows[gains[rows, columns] > 0], columns[gains[rows, columns] > 0]


def against_rivals(gains: Array) -> Array:
    """Each pair's log odds against "somebody new" and against every other pair in its row and column."""
    odds = np.exp(gains)
    return gains - np.log1p(np.maximum(odds.sum(axis=0) + odds.sum(axis=1, keepdims=True) - 2 * odds, 0))


def log_ratios(innovation: Array, covariance: Array, stranger_variances: Array) -> Array:
    """A Student distribution of that covariance, against a stranger's flat one."""
    chi2, log_volume, _ = _kernels.gaussian_fit(innovation, covariance)
    log_volumes = np.log(stranger_variances).sum(axis=-1) - log_volume
    return (log_volumes - (TAIL_DEGREES + innovation.shape[-1]) * np.log1p(chi2 / TAIL_DEGREES)) / 2
