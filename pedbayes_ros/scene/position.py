"""The ground point under each person, in metres, from two estimates of its inverse depth."""

import numpy as np

from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import GroundSource
from pedbayes_ros.scene.body import BODY_SPREAD, CROWD_SPREAD, Bodies, as_if_standing

RELIEF_M = 0.04  # how far real ground strays from a plane
SIDEWAYS_SPREAD_M = 0.08  # between a box's middle and the point under the person
OFF_GROUND_SIGMAS = 3.0
ODD_BODY_SPREAD = 0.25  # of somebody who does not fit: a child, a person on a step, or one who sits or lies


def locate(detections: Detections) -> Detections:
    """The same, with positions and their covariances if the camera is calibrated."""
    scene = detections.scene
    if scene.camera is None or not len(detections):
        return detections
    is_sprawled = detections.cues.stands == 0
    boxes = np.where(is_sprawled[:, None], as_if_standing(detections.boxes), detections.boxes)
    ground, bodies = scene.ground, Bodies.of(boxes, scene)
    body_spread = np.where(is_sprawled, ODD_BODY_SPREAD, BODY_SPREAD)
    rays, by_height = bodies.foot_rays, bodies.inverse_depths
    head_sigma, feet_sigma = detections.row_sigma_px.T
    # The crowd's mean height sets the scale of both estimates, unless the mount gives the ground its own.
    own, shared = (CROWD_SPREAD, 0) if ground.source == GroundSource.MOUNT else (0, CROWD_SPREAD)
    height_variance = (body_spread**2 + own**2 + (head_sigma**2 + feet_sigma**2) / bodies.heights_px**2) * by_height**2

    by_ground, ground_variance = ground.inverse_depths(rays)
    ground_variance += (feet_sigma / scene.focal_px * ground.plane[1]) ** 2
    ground_variance += (RELIEF_M / ground.camera_height_m * by_height) ** 2
    if ground.source == GroundSource.UNKNOWN:
        ground_variance += 1e6

    # Where the two disagree, one premise is wrong. The nearer is the safe one to favour, and the doubt covers both.
    gap = (by_ground - by_height) ** 2
    excess = np.maximum(gap / OFF_GROUND_SIGMAS**2 - height_variance - ground_variance, 0)
    height_variance += np.where(by_ground > by_height, 9 * excess, 0)
    ground_variance += np.where(by_ground > by_height, 0, 9 * excess)
    gain = height_variance / (height_variance + ground_variance)
    inverse_depth = np.maximum(by_height + gain * (by_ground - by_height), 1e-3)
    doubt = np.minimum(4 * excess / inverse_depth**2, ODD_BODY_SPREAD**2)
    depth_spread_squared = (1 - gain) * height_variance / inverse_depth**2 + shared**2 + doubt

    position = rays / inverse_depth[:, None]
    covariance = depth_spread_squared[:, None, None] * position[:, :, None] * position[:, None, :]
    covariance[:, 0, 0] += SIDEWAYS_SPREAD_M**2
    covariance[:, 1, 1] += (feet_sigma / scene.focal_px / inverse_depth) ** 2
    covariance[:, 2, 2] += SIDEWAYS_SPREAD_M**2
    return detections.replace(position=position, position_covariance=covariance)
