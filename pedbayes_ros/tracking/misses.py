"""What it means that somebody was not detected. That depends on how well their place could be seen."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.appearance.visibility import uncovered_shares
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border
from pedbayes_ros.core.people import RADIUS_M
from pedbayes_ros.core.pose import PoseSource
from pedbayes_ros.core.scene import Status
from pedbayes_ros.intake.blindness import blind_strips
from pedbayes_ros.scene.state import POSITION, VELOCITY, LinesOfSight
from pedbayes_ros.tracking import existence
from pedbayes_ros.tracking.detection_probability import DetectionProbability, shares_in_view
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.projection import boxes_of
from pedbayes_ros.tracking.track import LEAST_SPEED_M_S, Track, beliefs_of

PROBES = NEARER, LEFT, RIGHT, WAY_ON = range(4)  # around a place, where the person may be instead


@dataclass(frozen=True, eq=False)
class Visibility:
    """Of each track's place. It is only as good as that of its least visible probe."""

    detection_probability: Array
    is_out_of_view: Array
    is_at_a_side: Array
    may_be_too_near: Array  # to be seen

    @classmethod
    def of(cls, tracks: list[Track], mean: Array, seen: Observations, detection: DetectionProbability) -> "Visibility":
        scene = seen.people.scene
        line = LinesOfSight.to(mean[:, POSITION], scene)
        on_the_ring = RADIUS_M * np.array([-line.away, -line.across, line.across])
        probes = np.tile(mean, (len(PROBES), 1))
        probes[:, POSITION] += np.vstack([*on_the_ring, [track.way_on for track in tracks]])
        boxes = boxes_of(probes, np.array([track.shape for track in tracks] * len(PROBES)), scene)
        is_upright = np.array([track.is_upright for track in tracks] * len(PROBES))
        in_view = shares_in_view(boxes, scene.view.size, blind_strips(seen.frame))
        uncovered = uncovered_shares(boxes, seen.people.accepted().boxes)

        by_probe = len(PROBES), len(tracks)
        probability = detection(boxes, in_view, uncovered, is_upright).reshape(by_probe)
        if_uncovered = detection(boxes, in_view, np.ones(len(boxes)), is_upright).reshape(by_probe)
        is_cut = cut_by_border(boxes, scene.view.size)[:, ::2].any(axis=1).reshape(by_probe)
        is_trusted = scene.status != Status.BLIND and scene.pose.source != PoseSource.UNKNOWN
        return cls(
            detection_probability=is_trusted * probability.min(axis=0),
            is_out_of_view=if_uncovered.min(axis=0) < 0.5,
            is_at_a_side=is_cut[LEFT] | is_cut[RIGHT],
            may_be_too_near=in_view[:, 1].reshape(by_probe)[NEARER] < detection.least_share,
        )


def miss(tracks: list[Track], seen: Observations, detection: DetectionProbability, trials: float) -> None:
    tracks = [track for track in tracks if track.existence > existence.LOST]
    if not tracks:
        return
    scene, mean = seen.people.scene, beliefs_of(tracks).merged().mean
    visibility, line = Visibility.of(tracks, mean, seen, detection), LinesOfSight.to(mean[:, POSITION], scene)
    speeds_away = np.sum(mean[:, VELOCITY] * line.away, axis=1)
    speeds_outwards = np.sum(mean[:, VELOCITY] * line.across, axis=1) * np.sign(line.bearing)
    walks_out = visibility.is_at_a_side & (speeds_outwards > LEAST_SPEED_M_S) & ~visibility.may_be_too_near
    walks_away = visibility.is_at_a_side & (speeds_away > LEAST_SPEED_M_S)
    for i, track in enumerate(tracks):
        weak_sighting = track.sighting if track.seen_s == scene.time_s else -np.inf
        probability = visibility.detection_probability[i]
        track.existence = existence.after_miss(track.existence, probability, weak_sighting, trials)
        if track.is_near and visibility.is_out_of_view[i] and track.seen_s < scene.time_s:
            track.has_walked_out |= walks_out[i]
            if not walks_away[i]:
                _stay(track, -speeds_away[i], line.range_m[i])


def _stay(track: Track, speed_towards: float, range_m: float) -> None:
    """Out of view. Somebody who was approaching may also have gone on, as near as their way led."""
    if speed_towards > LEAST_SPEED_M_S and not track.has_walked_out:
        velocity = track.belief.merged().mean[VELOCITY]
        track.way_on = velocity * speed_towards * max(range_m - 2 * RADIUS_M, 0) / (velocity @ velocity)
    track.belief.modes.mean[:, VELOCITY] = 0
