"""Which tracks are published, and as what."""

import numpy as np

from pedbayes_ros.appearance.visibility import in_view
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border, share_in_picture
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.position import locate
from pedbayes_ros.tracking import motion
from pedbayes_ros.tracking.kalman import VARIANCE
from pedbayes_ros.tracking.track import Track
from pedbayes_ros.tracking.velocity import with_velocities

# How long a missed person is predicted: in the open, and behind somebody, where the miss is explained.
PREDICT_S, PREDICT_HIDDEN_S = 0.4, 1.0
HIDDEN_SHARE = 0.3
LEAST_BELIEF = 0.35
LEAST_IN_PICTURE = 0.5  # of a predicted box


def report(tracks: list[Track], scene: Scene, elapsed_s: float, silhouette: Array) -> Detections:
    shown = _shown(tracks, scene, silhouette)
    for track in set(tracks) - set(shown):
        track.place = None
    if not shown:
        return Detections.of(scene)
    boxes, unseen_s = _boxes(shown), np.array([scene.time_s - track.seen_s for track in shown])
    doubt_px = np.array([track.state[:2, VARIANCE] for track in shown]) * (unseen_s > 0)[:, None]
    people = Detections.of(scene, boxes, [track.score for track in shown]).replace(
        row_sigma_px=np.sqrt(np.array([track.row_sigma_px for track in shown]) ** 2 + doubt_px[:, 1:]),
        truncated=cut_by_border(boxes, scene.view.size).any(axis=1),
        probability=np.array([max(track.probability, track.belief) for track in shown]) * np.exp(-unseen_s / 2),
        id=np.array([track.id for track in shown], np.uint64),
        seconds_since_seen=unseen_s,
    )
    people = locate(people.with_cues(stands=np.array([track.stands for track in shown])))
    if scene.camera:
        people.position_covariance[:, 0, 0] += doubt_px[:, 0] * (people.position[:, 2] / scene.focal_px) ** 2
    return with_velocities(people, shown, elapsed_s)


def _shown(tracks: list[Track], scene: Scene, silhouette: Array) -> list[Track]:
    recent = [
        track
        for track in tracks
        if track.id
        and scene.time_s - track.seen_s <= PREDICT_HIDDEN_S
        and max(track.belief, track.probability) > LEAST_BELIEF
    ]
    unseen_s = np.array([scene.time_s - track.seen_s for track in recent])
    if not unseen_s.any():
        return recent
    boxes = _boxes(recent)
    free, _ = in_view(boxes, boxes[unseen_s == 0], silhouette.shape, scene.view.size)
    hidden = (silhouette * ~free).sum(axis=(1, 2)) > HIDDEN_SHARE
    known_s = np.array([track.seen_s - track.born_s for track in recent])  # a brief sighting tells no speed
    predictable = (unseen_s <= np.minimum(np.where(hidden, PREDICT_HIDDEN_S, PREDICT_S), known_s)) & (
        share_in_picture(boxes, scene.view.size) > LEAST_IN_PICTURE
    )
    return [track for track, shown in zip(recent, (unseen_s == 0) | predictable, strict=True) if shown]


def _boxes(tracks: list[Track]) -> Array:
    return motion.boxes_of(np.array([track.state for track in tracks]), np.array([track.aspect for track in tracks]))
