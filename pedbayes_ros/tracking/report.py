"""Which tracks are published, and as what."""

import numpy as np
from scipy.special import expit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border, share_in_picture
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.people import RADIUS_M, People
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.scale import in_camera
from pedbayes_ros.scene.state import HEIGHT, POSITION, VELOCITY, LinesOfSight
from pedbayes_ros.tracking.filter import WALKING
from pedbayes_ros.tracking.track import LEAST_SPEED_M_S, Track, beliefs_of

LEAST_IN_PICTURE = 0.5  # of a predicted box
MOST_SIDEWAYS_SIGMA_M = 0.4  # a box that is predicted more vaguely would miss its person
MOST_RADIUS_M = 1.1  # of somebody who lies


def report(tracks: list[Track], held: list[Track], scene: Scene) -> tuple[Detections, People, Array]:
    """Those with an id who are in the picture; and in metres also the validated without one, and the `held`;
    and the nearest place that is open for each of those."""
    tracks = [track for track in tracks if track.existence > 0 or track in held]
    if not tracks:
        return Detections.of(scene), People.nobody(scene), np.zeros((0, 3))
    everybody = _as_people(tracks, held, scene)
    boxes = everybody.boxes
    states = beliefs_of(tracks).merged()
    line = LinesOfSight.to(states.mean[:, POSITION], scene)

    has_id, is_seen = everybody.id > 0, everybody.seconds_since_seen == 0
    is_predictable = np.array([track.sideways_sigma_m < MOST_SIDEWAYS_SIGMA_M for track in tracks])
    is_in_picture = share_in_picture(boxes, scene.view.size) > LEAST_IN_PICTURE
    is_expected = has_id & (is_seen | (is_predictable & is_in_picture)) & (everybody.probability > 0.5)
    watched_s = np.array([track.seen_s - track.born_s for track in tracks])
    is_tracked = is_expected & (everybody.seconds_since_seen <= watched_s)  # a glimpse says little of where they go
    is_validated = is_seen & np.array([track.is_validated for track in tracks])

    row_variance = np.array([track.row_sigma_px for track in tracks]) ** 2
    height_variance_px = states.covariance[:, HEIGHT, HEIGHT] * (scene.focal_px / line.range_m) ** 2
    row_variance[~is_seen] += height_variance_px[~is_seen, None]
    tracked = Detections.of(scene, boxes, [track.score for track in tracks]).replace(
        row_sigma_px=np.sqrt(row_variance),
        truncated=cut_by_border(boxes, scene.view.size).any(axis=1),
        probability=everybody.probability,
        id=everybody.id,
        seconds_since_seen=everybody.seconds_since_seen,
    )
    if scene.camera is None:  # the camera is a guess, so there are no metres
        return tracked[is_tracked], People.nobody(scene), np.zeros((0, 3))
    tracked = tracked.replace(
        position=np.where(scene.is_covered(boxes)[:, None], everybody.position, np.nan),
        position_covariance=everybody.position_covariance,
        velocity=_against_the_camera(everybody, np.array([track.born_s for track in tracks])),
        velocity_covariance=everybody.velocity_covariance,
    )
    is_reported = is_expected | is_validated | everybody.is_held
    nearer = np.array([track.nearest_share - 1 for track in tracks]) * line.range_m
    offsets = nearer[:, None] * line.away + [track.way_on for track in tracks]
    nearest = everybody.position + offsets @ scene.pose.own.rotation
    return tracked[is_tracked], everybody[is_reported], nearest[is_reported]


def _as_people(tracks: list[Track], held: list[Track], scene: Scene) -> People:
    beliefs, pose = beliefs_of(tracks), scene.pose
    states, scale_variance = beliefs.merged(), np.array([track.scale_variance for track in tracks])
    position, position_covariance = in_camera(states, scale_variance, scene)

    rotation, level = pose.own.rotation, scene.ground.level_axes[:2]
    velocity, relative = states.mean[:, VELOCITY] @ rotation, (states.mean[:, VELOCITY] - pose.velocity) @ rotation
    velocity_covariance = rotation.T @ states.covariance[:, VELOCITY, VELOCITY] @ rotation
    velocity_covariance += scale_variance[:, None, None] * relative[:, :, None] * relative[:, None, :]
    velocity_covariance += pose.speed_sigma**2 * level.T @ level
    least_speed = np.hypot(LEAST_SPEED_M_S, 2 * pose.speed_sigma)

    half_width_m = states.mean[:, HEIGHT] * [0 if track.is_upright else track.shape[0] / 2 for track in tracks]
    return People(
        scene=scene,
        boxes=np.array([track.box for track in tracks]),
        id=np.array([track.id for track in tracks], np.uint64),
        probability=expit([track.existence for track in tracks]),
        position=position,
        position_covariance=position_covariance,
        velocity=velocity,
        velocity_covariance=velocity_covariance,
        height_m=np.array([track.height_m for track in tracks]),
        radius_m=np.minimum(np.hypot(RADIUS_M, half_width_m), MOST_RADIUS_M),
        is_moving=(beliefs.weights[:, WALKING] > 0.5) & (np.linalg.norm(velocity, axis=1) > least_speed),
        seconds_since_seen=scene.time_s - np.array([track.seen_s for track in tracks]),
        is_held=np.array([track in held for track in tracks]),
    )


def _against_the_camera(people: People, born_s: Array) -> Array:
    """The rate of change of each position in the camera's axes. Somebody who has only just appeared has none."""
    pose = people.scene.pose
    velocity, angular_velocity = np.array([pose.velocity, pose.angular_velocity]) @ pose.own.rotation
    rates = people.velocity - velocity - np.cross(angular_velocity, people.position)
    return np.where((born_s < people.scene.time_s)[:, None], rates, np.nan)
