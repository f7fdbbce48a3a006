"""Track management: tracks are started and corrected by their sightings."""

import numpy as np

from pedbayes_ros.appearance.likeness import Likeness
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.scene.measurement import FEET, ROWS, Measurements
from pedbayes_ros.scene.position import placed
from pedbayes_ros.scene.scale import Scale, rescaled, scale_of
from pedbayes_ros.scene.state import HEIGHT, POSITION, WIDTH, LinesOfSight
from pedbayes_ros.tracking import existence
from pedbayes_ros.tracking import filter as kalman
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.projection import shapes_of
from pedbayes_ros.tracking.tracks import Tracks

MOST_LAG_M = 0.2
SCALE_MEMORY_S, SCALE_KEPT_S = 0.6, 10.0  # against cues that are as sharp, and against vaguer ones


def started(seen: Observations, rows: Array) -> Tracks:
    """A track for each of those rows."""
    scene, measured = seen.people.scene, seen.measured[rows]
    states, scale = placed(measured, scene)
    beliefs = kalman.started(states, scene)
    tracks = Tracks.blank(
        len(rows),
        beliefs=beliefs,
        states=beliefs.merged(),
        likeness=np.array([Likeness() for _ in rows], object),
        resemblances=np.array([{} for _ in rows], object),
        scale_variance=scale.variance,
        nearest_share=scale.nearest_share,
        born_s=np.full(len(rows), scene.time_s),
        row=rows,
    )
    _note_sightings(tracks, seen.people[rows], measured, trials=1)
    return tracks


def correct(tracks: Tracks, seen: Observations, trials: float) -> None:
    """Each that is seen. The scale comes first, so that the filter does not take a change of it for motion."""
    own = np.flatnonzero(tracks.is_seen)
    scene, mean, people = seen.people.scene, tracks.states.mean[own], seen.people[tracks.row[own]]
    line = LinesOfSight.to(mean[:, POSITION], scene)
    measured = seen.measured[tracks.row[own]].widened(mean[:, WIDTH] / line.range_m)
    has_sunk = cut_by_border(people.boxes, scene.view.size)[:, 3] & (tracks.height_m[own] > 0)
    measured.variances[:, ROWS] += (has_sunk * (1 - measured.upright))[:, None] ** 2
    # Feet below the picture are a guess that errs alike in each frame. It may bring somebody nearer, but not away.
    seems_further = measured.values[:, FEET] > np.arctan2(line.rise_m, line.range_m)
    measured.variances[:, FEET] += (has_sunk & seems_further) * (measured.stature / 2) ** 2

    factors = _rescale(tracks, own, scale_of(mean, measured, scene), scene.time_s)
    beliefs = tracks.beliefs[own]
    beliefs = beliefs.replace(modes=rescaled(beliefs.modes, factors[:, None], scene))
    tracks.believe(own, kalman.corrected(beliefs, measured, scene))
    receded_m = np.sum((tracks.place[own] - tracks.last_place[own]) * line.away, axis=1)
    tracks.lag_m[own] = np.clip(tracks.lag_m[own] + receded_m, 0, MOST_LAG_M)
    _note_sightings(tracks, people, measured, trials)


def _rescale(tracks: Tracks, own: Array, scale: Scale, time_s: float) -> Array:
    """The factor for each. The cues' errors last, so their information is averaged over time, and not summed."""
    unseen_s, age_s = time_s - tracks.seen_s[own], time_s - tracks.born_s[own]
    share = np.minimum(unseen_s / np.minimum(age_s + unseen_s, SCALE_MEMORY_S), 0.5)
    surprise = np.minimum(scale.log_factor, 0) ** 2 - scale.variance  # a nearer hypothesis is taken up at once
    before = 1 / np.maximum(tracks.scale_variance[own], surprise)
    information = np.maximum((1 - share) * before + share / scale.variance, before * np.exp(-unseen_s / SCALE_KEPT_S))
    gain = 1 / (scale.variance * information)
    weight = np.minimum(gain, 1)  # a vaguer cue must not win by lasting, nor open a hypothesis that was ruled out
    log_factors = share * gain * weight * scale.log_factor
    tracks.scale_variance[own] = 1 / information
    tracks.nearest_share[own] = (scale.nearest_share * np.exp(scale.log_factor - log_factors)) ** weight
    return np.exp(log_factors)


def _note_sightings(tracks: Tracks, people: Detections, measured: Measurements, trials: float) -> None:
    scene, own = people.scene, np.flatnonzero(tracks.is_seen)
    mean, sightings = tracks.states.mean[own], existence.of_sighting(people.probability, people.threshold)
    tracks.existence[own] = existence.after_sighting(tracks.existence[own], sightings, trials)
    tracks.confirmation[own] += sightings + existence.LINKED
    tracks.seen_s[own], tracks.sighting[own], tracks.last_place[own] = scene.time_s, sightings, mean[:, POSITION]
    tracks.way_on[own], tracks.has_walked_out[own] = 0, False
    tracks.score[own], tracks.row_sigma_px[own] = people.score, people.row_sigma_px
    tracks.shape[own], tracks.is_upright[own] = shapes_of(mean, measured, scene), measured.upright > 0.5
    postures = np.column_stack([people.cues.upright, 1 - people.cues.upright - people.cues.lying, people.cues.lying])
    tracks.postures[own] += trials * np.where(np.isnan(postures[:, 2:]), 0, postures - tracks.postures[own])
    tracks.is_whole[own] = tracks.is_upright[own] & ~cut_by_border(people.boxes, scene.view.size)[:, 1::2].any(axis=1)
    tracks.height_m[own] = np.where(tracks.is_whole[own], mean[:, HEIGHT], tracks.height_m[own])
