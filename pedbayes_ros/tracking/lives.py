"""What a frame does to each track: it is predicted, and then either sighted or missed."""

from dataclasses import replace

import numpy as np

from pedbayes_ros.appearance.visibility import uncovered_shares
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import centres, clip, cut_by_border
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene, Status
from pedbayes_ros.scene.measurement import Measurements
from pedbayes_ros.scene.position import placed
from pedbayes_ros.scene.scale import rescaled, scale_of
from pedbayes_ros.scene.state import HEIGHT, POSITION, VELOCITY, LinesOfSight
from pedbayes_ros.tracking import existence
from pedbayes_ros.tracking import filter as kalman
from pedbayes_ros.tracking.filter import Beliefs
from pedbayes_ros.tracking.projection import boxes_of, shapes_of
from pedbayes_ros.tracking.sightings import Sightings
from pedbayes_ros.tracking.track import Track, beliefs_of

SCALE_MEMORY_S = 0.6
# Whoever walks this fast, and will be beyond the picture's side this soon, is leaving.
LEAVING_M_S, LEAVING_S = 0.3, 0.4
HALT_S = 0.15  # in this time, somebody near who is no longer seen is taken to have stopped
STEERING_ROUGHNESS = 4.0  # the variance of a box that the ISM has found, against a detector's
GLIMPSED = 0.15  # even somebody who is covered shows now and then
ENOUGH_ROWS = 0.4  # of a box, for a detector to see it


def predict(tracks: list[Track], scene: Scene, earlier: Scene) -> None:
    if tracks:
        _keep(tracks, kalman.predicted(beliefs_of(tracks), scene, earlier), scene)


def start(seen: Sightings, rows: Array) -> list[Track]:
    if not len(rows):
        return []
    scene = seen.people.scene
    states, scale = placed(seen.measured[rows], scene)
    beliefs = kalman.started(states, scene)
    tracks = [Track(beliefs[i], variance, scene.time_s) for i, variance in enumerate(scale.variance)]
    _note(tracks, beliefs, seen, rows)
    return tracks


def sight(tracks: list[Track], seen: Sightings, rows: Array) -> None:
    """The scale comes first, so that the filter does not take a change of it for motion.

    The cues' errors last, so their information is averaged over time, and not summed.
    """
    if not tracks:
        return
    scene, measured, beliefs = seen.people.scene, seen.measured[rows], beliefs_of(tracks)
    scale = scale_of(beliefs.merged().mean, measured, scene)
    unseen_s = np.array([scene.time_s - track.seen_s for track in tracks])
    age_s = np.array([scene.time_s - track.born_s for track in tracks])
    share = np.minimum(unseen_s / np.minimum(age_s + unseen_s, SCALE_MEMORY_S), 0.5)
    before = 1 / np.array([track.scale_variance for track in tracks])
    information = np.maximum((1 - share) * before + share / scale.variance, before * np.exp(-unseen_s / 10))
    factors = np.exp(scale.log_factor * share / scale.variance / information)
    for track, variance in zip(tracks, 1 / information, strict=True):
        track.scale_variance = variance
    beliefs = Beliefs(rescaled(beliefs.modes, factors[:, None], scene), beliefs.weights)
    _note(tracks, kalman.corrected(beliefs, measured, scene), seen, rows)


def steer(tracks: list[Track], found: Detections) -> None:
    measured = Measurements.of(found)
    rough = replace(measured, variances=STEERING_ROUGHNESS * measured.variances)
    _keep(tracks, kalman.corrected(beliefs_of(tracks), rough, found.scene), found.scene)


def miss(tracks: list[Track], seen: Sightings, elapsed_s: float) -> None:
    if not tracks:
        return
    scene, boxes = seen.people.scene, np.array([track.box for track in tracks])
    columns, rows = (clip(boxes, scene.view.size)[:, 2:] / boxes[:, 2:]).T
    uncovered = np.maximum(uncovered_shares(boxes, seen.people.accepted().boxes), GLIMPSED)
    in_view = columns * np.minimum(rows / ENOUGH_ROWS, 1) * uncovered
    if scene.status == Status.BLIND:
        in_view[:] = 0
    range_m = LinesOfSight.to(beliefs_of(tracks).merged().mean[:, POSITION], scene).range_m
    before, is_sprawled = np.array([(track.existence, track.is_sprawled) for track in tracks]).T
    after = existence.after_miss(before, in_view, range_m, is_sprawled, elapsed_s)
    for track, log_odds, is_near in zip(tracks, after, range_m < existence.NEAR_M, strict=True):
        track.existence = log_odds
        if is_near and not track.is_leaving:  # else their last velocity would carry them through the robot, and away
            track.belief.modes.mean[:, VELOCITY] *= np.exp(-elapsed_s / HALT_S)


def _note(tracks: list[Track], beliefs: Beliefs, seen: Sightings, rows: Array) -> None:
    """Keeps what these sightings show."""
    people, measured, scene = seen.people[rows], seen.measured[rows], seen.people.scene
    mean = beliefs.merged().mean
    line, shapes = LinesOfSight.to(mean[:, POSITION], scene), shapes_of(mean, measured, scene)
    log_odds = np.array([track.existence for track in tracks])
    log_odds = existence.after_sighting(log_odds, people.probability, people.threshold)

    is_leaving, is_validated = _is_leaving(mean, line, people), people.is_accepted
    is_whole = (measured.upright > 0.5) & ~cut_by_border(people.boxes, scene.view.size)[:, 1::2].any(axis=1)
    for i, track in enumerate(tracks):
        track.seen_s, track.existence, track.is_validated = scene.time_s, log_odds[i], is_validated[i]
        track.last_place = mean[i, POSITION]
        track.score, track.row_sigma_px, track.shape = people.score[i], people.row_sigma_px[i], shapes[i]
        track.is_sprawled, track.half_width_m = measured.upright[i] < 0.5, measured.width[i] * line.range_m[i] / 2
        track.is_leaving, track.is_whole = is_leaving[i], is_whole[i]
        if track.is_whole:
            track.height_m = mean[i, HEIGHT]
    _keep(tracks, beliefs, scene)


def _is_leaving(mean: Array, line: LinesOfSight, people: Detections) -> Array:
    scene, rightwards_m_s = people.scene, (mean[:, VELOCITY] * line.across).sum(axis=1)
    soon_px = centres(people.boxes)[:, 0] + LEAVING_S * rightwards_m_s / line.range_m * scene.focal_px
    is_cut = cut_by_border(people.boxes, scene.view.size)
    is_at_right = (soon_px > scene.view.size[0]) | is_cut[:, 2]
    is_at_left = (soon_px < 0) | is_cut[:, 0]
    return (is_at_right & (rightwards_m_s > LEAVING_M_S)) | (is_at_left & (rightwards_m_s < -LEAVING_M_S))


def _keep(tracks: list[Track], beliefs: Beliefs, scene: Scene) -> None:
    states = beliefs.merged()
    boxes = boxes_of(states.mean, np.array([track.shape for track in tracks]), scene)
    across = LinesOfSight.to(states.mean[:, POSITION], scene).across
    sigmas_m = np.sqrt(np.einsum("ni,nij,nj->n", across, states.covariance[:, POSITION, POSITION], across))
    for i, track in enumerate(tracks):
        track.belief, track.box, track.sideways_sigma_m = beliefs[i], boxes[i], sigmas_m[i]
