"""Which tracks are published, and as what."""

import numpy as np
from scipy.special import expit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border, share_in_picture
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.people import POSTURES, RADIUS_M, People
from pedbayes_ros.core.pose import crossing
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.scale import in_camera
from pedbayes_ros.scene.state import HEIGHT, VELOCITY, LinesOfSight
from pedbayes_ros.tracking.filter import WALKING
from pedbayes_ros.tracking.tracks import LEAST_SPEED_M_S, Tracks

MOST_SIDEWAYS_SIGMA_M = 0.4  # a box that is predicted more vaguely would miss its person
MOST_RADIUS_M = 1.1  # of somebody who lies


def report(tracks: Tracks, is_held: Array, scene: Scene) -> tuple[Detections, People, Array]:
    """Those with an id who are in the picture; in metres also the validated without one, and the held; and the nearest
    place that is open for each of those."""
    is_in_picture = share_in_picture(tracks.box, scene.view.size) > 0.5
    is_predictable = is_in_picture & (tracks.sideways_sigma_m < MOST_SIDEWAYS_SIGMA_M)
    is_expected = (tracks.id > 0) & (tracks.existence > 0) & (tracks.is_seen | is_predictable)
    is_reported = is_expected | tracks.is_validated | is_held
    tracks, is_expected = tracks[is_reported], is_expected[is_reported]
    people, line = _as_people(tracks, is_held[is_reported], scene), LinesOfSight.to(tracks.place, scene)

    height_variance_px = tracks.states.covariance[:, HEIGHT, HEIGHT] * (scene.focal_px / line.range_m) ** 2
    tracked = Detections.of(scene, tracks.box, tracks.score).replace(
        row_sigma_px=np.sqrt(tracks.row_sigma_px**2 + (~tracks.is_seen * height_variance_px)[:, None]),
        truncated=cut_by_border(tracks.box, scene.view.size).any(axis=1),
        probability=people.probability,
        id=tracks.id,
        seconds_since_seen=people.seconds_since_seen,
    )
    is_tracked = is_expected & (people.seconds_since_seen <= tracks.seen_s - tracks.born_s)  # a glimpse predicts little
    if scene.camera is None:  # the camera is a guess, so there are no metres
        return tracked[is_tracked], People.nobody(scene), people.position[:0]
    tracked = tracked.replace(
        position=np.where(scene.is_covered(tracks.box)[:, None], people.position, np.nan),
        position_covariance=people.position_covariance,
        velocity=np.where((tracks.born_s < scene.time_s)[:, None], _against_the_camera(people), np.nan),
        velocity_covariance=people.velocity_covariance,
    )
    nearer = ((tracks.nearest_share - 1) * line.range_m)[:, None] * line.away + tracks.way_on
    return tracked[is_tracked], people, people.position + nearer @ scene.pose.own.rotation


def _as_people(tracks: Tracks, is_held: Array, scene: Scene) -> People:
    states, pose = tracks.states, scene.pose
    position, position_covariance = in_camera(states, tracks.scale_variance, scene)

    rotation, level = pose.own.rotation, scene.ground.level_axes[:2]
    velocity, relative = states.mean[:, VELOCITY] @ rotation, (states.mean[:, VELOCITY] - pose.velocity) @ rotation
    velocity_covariance = rotation.T @ states.covariance[:, VELOCITY, VELOCITY] @ rotation
    velocity_covariance += tracks.scale_variance[:, None, None] * relative[:, :, None] * relative[:, None, :]
    velocity_covariance += pose.speed_sigma**2 * level.T @ level
    is_fast = np.linalg.norm(velocity, axis=1) > np.hypot(LEAST_SPEED_M_S, 2 * pose.speed_sigma)
    is_moving = is_fast & (tracks.beliefs.weights[:, WALKING] > 0.5)

    half_width_m = ~tracks.is_upright * states.mean[:, HEIGHT] * tracks.shape[:, 0] / 2
    return People(
        scene=scene,
        boxes=tracks.box,
        id=tracks.id,
        probability=expit(tracks.existence),
        position=position,
        position_covariance=position_covariance,
        velocity=velocity,
        velocity_covariance=velocity_covariance,
        height_m=tracks.height_m,
        radius_m=half_width_m.clip(RADIUS_M, MOST_RADIUS_M),
        is_moving=is_moving,
        seconds_since_seen=scene.time_s - tracks.seen_s,
        posture=np.where(
            tracks.postures.max(axis=1) > 0.5, np.take(POSTURES, tracks.postures.argmax(axis=1)), "unknown"
        ),
        lag_m=tracks.lag_m * (tracks.is_near & ~is_moving),
        is_held=is_held,
    )


def _against_the_camera(people: People) -> Array:
    """The rate of change of each position in the camera's axes."""
    pose = people.scene.pose
    velocity, angular_velocity = np.array([pose.velocity, pose.angular_velocity]) @ pose.own.rotation
    return people.velocity - velocity - people.position @ crossing(angular_velocity).T
