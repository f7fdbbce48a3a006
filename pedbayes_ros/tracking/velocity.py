"""Velocities in metres a second, from each track's positions."""

import numpy as np

from pedbayes_ros.core.detections import Detections
from pedbayes_ros.scene.body import BODY_SPREAD
from pedbayes_ros.tracking import kalman
from pedbayes_ros.tracking.kalman import RATE, RATE_VARIANCE
from pedbayes_ros.tracking.track import Track

SPEED_SPREAD_M_S, SPEED_MEMORY_S = 2.0, 10.0  # of a person against the robot
FRESH_SHARE = 0.25  # of a position's variance changes from frame to frame. The rest, such as body height, lasts


def with_velocities(people: Detections, tracks: list[Track], elapsed_s: float) -> Detections:
    """`people` holds a row for each of `tracks`. Somebody who has only just appeared has no velocity yet."""
    if people.scene.camera is None or not tracks:
        for track in tracks:
            track.place = None
        return people
    noise = FRESH_SHARE * np.diagonal(people.position_covariance, axis1=1, axis2=2)
    anybody = np.full(3, SPEED_SPREAD_M_S**2)
    fresh, known = kalman.started(people.position, noise, anybody), np.array([t.place is not None for t in tracks])
    states = np.array([new if track.place is None else track.place for track, new in zip(tracks, fresh, strict=True)])
    states = kalman.predicted(states, elapsed_s, anybody, SPEED_MEMORY_S)
    seen = people.seconds_since_seen == 0
    states[seen] = kalman.corrected(states, people.position, noise)[seen]
    states[~known] = fresh[~known]
    for track, state in zip(tracks, states, strict=True):
        track.place = state
    velocity = states[..., RATE]
    covariance = states[..., RATE_VARIANCE, None] * np.eye(3) + BODY_SPREAD**2 * velocity[..., None] * velocity[:, None]
    return people.replace(velocity=np.where(known[:, None], velocity, np.nan), velocity_covariance=covariance)
