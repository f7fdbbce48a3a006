"""A `DetectionArray`, from rclpy or from a bag, as what the next stage needs."""

from typing import Any

import numpy as np

from pedbayes_ros.core.camera import Camera
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.pose import CameraPose
from pedbayes_ros.core.scene import Ground, GroundSource, Scene, Status
from pedbayes_ros.core.view import View


def detections_in(message: Any, pose: CameraPose | None = None) -> Detections:
    """Evidence, metres and ids are for users, and no stage reads them."""
    scene, rows = _scene_in(message, pose or CameraPose()), message.detections
    found = Detections.of(scene, [row.frame_box for row in rows], [row.score for row in rows])
    for i, row in enumerate(rows):
        found.row_sigma_px[i] = row.head_sigma_px * scene.view.scale, row.feet_sigma_px * scene.view.scale
        found.truncated[i], found.chain[i], found.probability[i] = row.truncated, row.chain, row.probability
    cues = np.array([row.cues for row in rows], float).reshape(len(rows), len(message.scene.cue_names))
    named = dict(zip(message.scene.cue_names, cues.T, strict=True))
    for name, column in vars(found.cues).items():
        if name in named:
            column[:] = np.where(named.get(f"has_{name}", 1), named[name], np.nan)
    return found


def _scene_in(whole: Any, pose: CameraPose) -> Scene:
    message, stamp = whole.scene, whole.header.stamp
    fx, fy, cx, cy = message.fx_fy_cx_cy.tolist()
    camera = Camera(fx, fy, cx, cy, message.distortion_model, tuple(message.distortion))
    ground = Ground(message.ground_plane, message.ground_covariance.reshape(3, 3), GroundSource(message.ground_source))
    return Scene(
        view=View((message.source_width, message.source_height), message.scale, message.rotation_deg),
        stamp_ns=stamp.sec * 10**9 + stamp.nanosec,
        time_s=message.time_s,
        epoch=message.epoch,
        status=Status(whole.status),
        camera=camera if message.calibrated else None,
        detector=message.detector,
        ground=ground,
        motion=message.motion,
        pose=pose,
    )
