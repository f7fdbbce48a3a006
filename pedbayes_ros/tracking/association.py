"""Who is who. Each gain is the log odds of "the same person" against "somebody new, or nobody"."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from pedbayes_ros.appearance import colour
from pedbayes_ros.appearance.shapes import Shapes
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.tracking import motion
from pedbayes_ros.tracking.sightings import Sightings
from pedbayes_ros.tracking.track import Track

# Prior log odds, against a person who was in the last frame: of one who was not, and of one who is no longer followed.
ABSENT, RETURNING = -3.0, -4.0
# Log odds that somebody seen a moment ago looks quite different now, in a shadow or behind a post.
CHANGED_LOOKS, BRIEF_S = -2.5, 0.45
CLUTTER_ODDS = 4.0  # false candidates against new people
UNPUBLISHED = -2.0  # so that a duplicate does not take a known person's place
OTHER_CLOTHES, NEVER = -4.0, -50.0  # after more than a moment, a colour ratio below the first vetoes
DUPLICATE_S = 0.35  # how long one person may have had two boxes
DOUBT = 4.0  # the ISM is asked when two readings are closer than this
SURE = 1.0  # the log odds at which an id is given back


def follow(
    tracks: list[Track], seen: Sightings, last_s: float, shapes: Shapes, use_colour: bool
) -> tuple[Array, Array]:
    """Pairs of a track and a sighting, as two arrays of indices."""
    people, now_s = seen.people, seen.people.scene.time_s
    if not tracks or not len(people):
        return np.zeros(0, int), np.zeros(0, int)
    present = np.array([[track.seen_s >= last_s] for track in tracks])
    gains = motion.log_ratios(np.array([track.state for track in tracks]), seen.values, seen.variances)
    gains += ABSENT * ~present + np.array([[UNPUBLISHED * (not track.id)] for track in tracks])
    gains -= np.log1p(CLUTTER_ODDS * (1 / people.probability - 1))
    brief = np.array([[now_s - track.seen_s < BRIEF_S] for track in tracks])
    looks = np.zeros(gains.shape)
    if use_colour:
        looks += colour.log_ratios(np.array([track.clothes.mean for track in tracks]), seen.histograms)
    gains[(looks < OTHER_CLOTHES) & ~brief] = NEVER
    changed = np.where(brief, CHANGED_LOOKS, -np.inf)
    before = gains + np.logaddexp(looks, changed)
    for j in _in_doubt(before):
        asked = [i for i in np.flatnonzero(before[:, j] > -DOUBT) if tracks[i].shape.is_ready]
        if asked and people.is_accepted[j] and shapes.affords(people.boxes[j]):
            looks[asked, j] += [seen.uncovered[j] * shapes.log_ratio(tracks[i].shape, people.boxes[j]) for i in asked]
    return _best_pairs(gains + np.logaddexp(looks, changed))


def _best_pairs(gains: Array) -> tuple[Array, Array]:
    rows, columns = linear_sum_assignment(np.maximum(gains, 0), maximize=True)
    return rows[gains[rows, columns] > 0], columns[gains[rows, columns] > 0]


def _in_doubt(gains: Array) -> Array:
    """The sightings that another track, or nobody, would explain nearly as well; the closest call first."""
    rows, columns = _best_pairs(gains)
    of_track, of_sighting = np.zeros(len(gains)), np.zeros(gains.shape[1])
    of_track[rows] = of_sighting[columns] = gains[rows, columns]
    regret = of_track[:, None] + of_sighting - gains
    partner = np.zeros(gains.shape)  # what the two left over by a swap would gain together
    partner[np.ix_(rows, columns)] = np.maximum(gains[np.ix_(rows, columns)].T, 0)
    regret -= partner
    regret[rows, columns] = gains[rows, columns]
    closest = regret.min(axis=0)
    return np.argsort(closest, kind="stable")[: (closest < DOUBT).sum()]


def returning(lost: list[Track], young: list[Track], use_colour: bool) -> Array:
    """For each lost person and each young track, the log odds that it is they, with all rivals taken into account."""
    gains = RETURNING + motion.continuation_log_ratios(*(np.array([t.state for t in ts]) for ts in (lost, young)))
    if use_colour:
        looks = colour.log_ratios(*(np.array([t.clothes.mean for t in ts]) for ts in (lost, young)))
        gains += np.where(looks < OTHER_CLOTHES, NEVER, looks)
    for i, old in enumerate(lost):
        for j, new in enumerate(young):
            if old.detected_s >= new.born_s + DUPLICATE_S:
                gains[i, j] = NEVER  # they were seen side by side
            elif ratios := new.resemblance.get(old.id):
                gains[i, j] += sum(ratios) / len(ratios) ** 0.5  # sightings of one person are far from independent
    odds = np.exp(gains)
    return gains - np.log1p(np.maximum(odds.sum(axis=0) + odds.sum(axis=1, keepdims=True) - 2 * odds, 0))
