"""Track management: each track is started, predicted and corrected."""

from dataclasses import replace

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.measurement import ROWS, Measurements
from pedbayes_ros.scene.position import placed
from pedbayes_ros.scene.scale import rescaled, scale_of
from pedbayes_ros.scene.state import HEIGHT, POSITION, WIDTH, LinesOfSight
from pedbayes_ros.tracking import existence
from pedbayes_ros.tracking import filter as kalman
from pedbayes_ros.tracking.filter import Beliefs
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.projection import boxes_of, shapes_of
from pedbayes_ros.tracking.track import NEAR_M, Track, beliefs_of

SCALE_MEMORY_S, SCALE_KEPT_S = 0.6, 10.0  # against cues that are as sharp, and against vaguer ones


def predict(tracks: list[Track], scene: Scene, earlier: Scene) -> None:
    if tracks:
        _keep(tracks, kalman.predicted(beliefs_of(tracks), scene, earlier), scene)


def start(seen: Observations, rows: Array) -> list[Track]:
    if not len(rows):
        return []
    scene = seen.people.scene
    states, scale = placed(seen.measured[rows], scene)
    beliefs = kalman.started(states, scene)
    tracks = [Track(beliefs[i], scale.variance[i], scale.nearest_share[i], scene.time_s) for i in range(len(rows))]
    _note(tracks, beliefs, seen.people[rows], seen.measured[rows], trials=1)
    return tracks


def correct(tracks: list[Track], seen: Observations, rows: Array, trials: float) -> None:
    """The scale comes first, so that the filter does not take a change of it for motion.

    Its cues' errors last, so their information is averaged over time, and not summed.
    """
    if not tracks:
        return
    scene, beliefs = seen.people.scene, beliefs_of(tracks)
    mean = beliefs.merged().mean
    measured = seen.measured[rows].widened(mean[:, WIDTH] / LinesOfSight.to(mean[:, POSITION], scene).range_m)
    measured = _doubting_sunken(tracks, measured, seen.people[rows])
    scale = scale_of(mean, measured, scene)
    unseen_s, age_s = scene.time_s - np.array([(track.seen_s, track.born_s) for track in tracks]).T
    share = np.minimum(unseen_s / np.minimum(age_s + unseen_s, SCALE_MEMORY_S), 0.5)
    surprise = np.minimum(scale.log_factor, 0) ** 2 - scale.variance  # a nearer hypothesis is taken up at once
    before = 1 / np.maximum([track.scale_variance for track in tracks], surprise)
    information = np.maximum((1 - share) * before + share / scale.variance, before * np.exp(-unseen_s / SCALE_KEPT_S))
    log_factors = scale.log_factor * share / scale.variance / information
    nearest_shares = scale.nearest_share * np.exp(scale.log_factor - log_factors)
    for track, variance, nearest_share in zip(tracks, 1 / information, nearest_shares, strict=True):
        track.scale_variance, track.nearest_share = variance, nearest_share
    beliefs = Beliefs(rescaled(beliefs.modes, np.exp(log_factors)[:, None], scene), beliefs.weights)
    _note(tracks, kalman.corrected(beliefs, measured, scene), seen.people[rows], measured, trials)


def correct_weakly(tracks: list[Track], measured: Measurements, scene: Scene) -> None:
    """By what is no sighting."""
    _keep(tracks, kalman.corrected(beliefs_of(tracks), measured, scene), scene)


def _doubting_sunken(tracks: list[Track], measured: Measurements, people: Detections) -> Measurements:
    """Somebody who was seen whole, and sinks below the picture, no longer looks upright. Their rows then say little."""
    has_sunk = cut_by_border(people.boxes, people.scene.view.size)[:, 3] & [track.height_m > 0 for track in tracks]
    variances = measured.variances.copy()
    variances[:, ROWS] += (has_sunk * (1 - measured.upright))[:, None] ** 2
    return replace(measured, variances=variances)


def _note(tracks: list[Track], beliefs: Beliefs, people: Detections, measured: Measurements, trials: float) -> None:
    """Keeps what these sightings show."""
    scene = people.scene
    mean, sightings = beliefs.merged().mean, existence.of_sighting(people.probability, people.threshold)
    log_odds = existence.after_sighting(np.array([track.existence for track in tracks]), sightings, trials)
    shapes, is_cut = shapes_of(mean, measured, scene), cut_by_border(people.boxes, scene.view.size)[:, 1::2].any(axis=1)
    for i, track in enumerate(tracks):
        track.seen_s, track.existence, track.sighting = scene.time_s, log_odds[i], sightings[i]
        track.last_place, track.shape, track.is_upright = mean[i, POSITION], shapes[i], measured.upright[i] > 0.5
        track.confirmation += sightings[i] + existence.LINKED
        track.way_on, track.has_walked_out = 0 * track.last_place, False
        track.score, track.row_sigma_px = people.score[i], people.row_sigma_px[i]
        track.is_whole = track.is_upright and not is_cut[i]
        if track.is_whole:
            track.height_m = mean[i, HEIGHT]
    _keep(tracks, beliefs, scene)


def _keep(tracks: list[Track], beliefs: Beliefs, scene: Scene) -> None:
    states = beliefs.merged()
    boxes = boxes_of(states.mean, np.array([track.shape for track in tracks]), scene)
    line = LinesOfSight.to(states.mean[:, POSITION], scene)
    variances = np.einsum("ni,nij,nj->n", line.across, states.covariance[:, POSITION, POSITION], line.across)
    last_ranges_m = LinesOfSight.to(np.array([track.last_place for track in tracks]), scene).range_m
    for i, track in enumerate(tracks):
        track.belief, track.box, track.sideways_sigma_m = beliefs[i], boxes[i], np.sqrt(variances[i])
        track.place, track.is_near = states.mean[i, POSITION], max(line.range_m[i], last_ranges_m[i]) < NEAR_M
