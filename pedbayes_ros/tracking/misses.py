"""What it means that somebody was not detected. That depends on how well their place could be seen."""

import numpy as np

from pedbayes_ros.appearance.visibility import uncovered_shares
from pedbayes_ros.core.arrays import TINY, Array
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
from pedbayes_ros.tracking.tracks import LEAST_SPEED_M_S, Tracks

PROBES = NEARER, LEFT, RIGHT, WAY_ON = range(4)  # around a place, where the person may be instead


def miss(tracks: Tracks, own: Array, seen: Observations, detection: DetectionProbability, trials: float) -> None:
    """The tracks `own` have no validated sighting. A place is seen only as well as its least visible probe."""
    scene, mean = seen.people.scene, tracks.states.mean[own]
    line, of_probes = LinesOfSight.to(mean[:, POSITION], scene), np.tile(own, len(PROBES))
    probes = tracks.states.mean[of_probes]
    probes[:, POSITION] += np.vstack(
        [*RADIUS_M * np.array([-line.away, -line.across, line.across]), tracks.way_on[own]]
    )
    boxes, is_upright = boxes_of(probes, tracks.shape[of_probes], scene), tracks.is_upright[of_probes]
    in_view = shares_in_view(boxes, scene.view.size, blind_strips(seen.frame))

    def detection_probability(uncovered: Array) -> Array:
        return detection(boxes, in_view, uncovered, is_upright).reshape(len(PROBES), -1).min(axis=0)

    is_trusted = scene.status != Status.BLIND and scene.pose.source != PoseSource.UNKNOWN
    probability = is_trusted * detection_probability(uncovered_shares(boxes, seen.validated_boxes))
    weak_sightings = np.where(tracks.is_seen[own], tracks.sighting[own], -np.inf)
    tracks.existence[own] = existence.after_miss(tracks.existence[own], probability, weak_sightings, trials)

    is_missed_nearby = tracks.is_near[own] & ~tracks.is_seen[own]
    if is_missed_nearby.any():
        is_out = is_missed_nearby & (detection_probability(np.ones(len(boxes))) < 0.5)
        is_at_a_side = cut_by_border(boxes, scene.view.size)[:, ::2].any(axis=1).reshape(len(PROBES), -1)[[LEFT, RIGHT]]
        is_too_near = in_view[:, 1].reshape(len(PROBES), -1)[NEARER] < detection.least_share
        _out_of_view(tracks, own[is_out], line[is_out], is_at_a_side.any(axis=0)[is_out], is_too_near[is_out])


def _out_of_view(tracks: Tracks, own: Array, line: LinesOfSight, is_at_a_side: Array, is_too_near: Array) -> None:
    """They stay, unless they walk away at a side. Who was approaching may also have gone on along their way."""
    velocity = tracks.states.mean[own, VELOCITY]
    speed_away = np.sum(velocity * line.away, axis=1)
    speed_outwards = np.sum(velocity * line.across, axis=1) * np.sign(line.bearing)
    tracks.has_walked_out[own] |= is_at_a_side & (speed_outwards > LEAST_SPEED_M_S) & ~is_too_near

    approaches = (-speed_away > LEAST_SPEED_M_S) & ~tracks.has_walked_out[own]
    until_nearest_s = -speed_away * np.maximum(line.range_m - 2 * RADIUS_M, 0) / (np.sum(velocity**2, axis=1) + TINY)
    tracks.way_on[own[approaches]] = (velocity * until_nearest_s[:, None])[approaches]
    staying = own[~(is_at_a_side & (speed_away > LEAST_SPEED_M_S))]
    tracks.beliefs.modes.mean[staying, :, VELOCITY] = tracks.states.mean[staying, VELOCITY] = 0
