"""Detections as a message. Values go through `records`, since a NumPy scalar in a field aborts the process."""

import array
from typing import Any

import numpy as np
from std_msgs.msg import Header

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.cues import Cues
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.msg import Detection, DetectionArray, Evidence
from pedbayes_ros.output.records import records

_SCALARS = ("left", "top", "width", "height", "head_sigma_px", "feet_sigma_px", "truncated", "score", "probability")
_SCALARS_OF_TRACKS = ("id", "seconds_since_seen")


def to_message(detections: Detections, header: Header) -> DetectionArray:
    message = DetectionArray(header=header, status=int(detections.scene.status))
    _fill_scene(message.scene, detections.scene)
    named = _named(detections.cues)
    message.scene.cue_names = list(named)
    cues = np.array(list(named.values()), float).reshape(len(named), len(detections)).T
    for record, box, chain, own_cues in zip(
        records(detections), detections.boxes, detections.chain.tolist(), cues, strict=True
    ):
        one = Detection(**{name: record[name] for name in _SCALARS + _SCALARS_OF_TRACKS}, frame_box=box, chain=chain)
        one.cues, one.evidence = array.array("d", own_cues), [Evidence(**edge) for edge in record["evidence"]]
        for name in ("position", "velocity"):
            if record[f"has_{name}"]:
                vector = getattr(one, name)
                vector.x, vector.y, vector.z = record[name]
                setattr(one, f"has_{name}", True)
                setattr(one, f"{name}_covariance", np.array(record[f"{name}_covariance"]))
        message.detections.append(one)
    return message


def _named(cues: Cues) -> dict[str, Array]:
    """No NaN is sent. A cue that only some candidates have comes with another, `has_NAME`, that says which."""
    named = {}
    for name, column in vars(cues).items():
        is_measured = np.isfinite(column)
        if is_measured.any():
            named[name] = np.where(is_measured, column, 0)
        if is_measured.any() and not is_measured.all():
            named[f"has_{name}"] = is_measured
    return named


def _fill_scene(message: Any, scene: Scene) -> None:
    message.epoch, message.time_s, message.detector = scene.epoch, float(scene.time_s), scene.detector
    message.source_width, message.source_height = scene.view.source_size
    message.scale, message.rotation_deg = float(scene.view.scale), scene.view.rotation_deg
    if camera := scene.camera:
        message.calibrated, message.fx_fy_cx_cy = True, np.array([camera.fx, camera.fy, camera.cx, camera.cy], float)
        message.distortion_model, message.distortion = camera.distortion_model, array.array("d", camera.distortion)
    message.ground_source, message.ground_plane = int(scene.ground.source), scene.ground.plane
    message.ground_covariance, message.motion = scene.ground.covariance.ravel(), scene.motion
