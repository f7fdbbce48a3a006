"""The library: pictures in, people out, with no ROS."""

import warnings
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from pedbayes_ros import arguments
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import SAME_IOU, iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError as InputError
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.core.people import People
from pedbayes_ros.core.scene import Status
from pedbayes_ros.output.records import people_records, unseen_points
from pedbayes_ros.pipeline import Pipeline, Result

Vector = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Person:
    """Metres are in the pose's world, or without a pose in the camera's optical frame. They need a calibration."""

    id: int  # 0 until one is given
    probability: float
    box: tuple[float, float, float, float] | None  # left, top, width, height; None for somebody held out of view
    seconds_since_seen: float
    position: Vector | None = None  # the ground point under them
    position_covariance: Array | None = None
    velocity: Vector | None = None  # over the ground
    velocity_covariance: Array | None = None
    height_m: float = 0.0  # 0 if unknown
    radius_m: float = 0.0
    is_moving: bool = False
    posture: str = "unknown"  # or standing, sitting or lying


@dataclass(frozen=True)
class Observation:
    status: Status  # when it is BLIND, an empty list does not mean that nobody is there
    problem: str  # why the status is not OK, or what else cannot be right
    people: list[Person]
    target: int  # the followed person's id; 0 while they are lost, or nobody is followed
    unseen: list[tuple[float, ...]]  # points where nobody is reported, and somebody may be


class PeopleSensor:
    """For one camera. `calibration` is a file or a 3x3 camera matrix, and `settings` are the nodes' parameters."""

    def __init__(
        self,
        calibration: str | Path | Array | None = None,
        model: str | Path | None = None,
        is_static: bool = False,
        **settings: Any,
    ) -> None:
        self._info, self._reads_boxes = arguments.camera_info(calibration), settings.get("detector") == "external"
        loaded = load_model(model)
        self._pipeline = Pipeline(loaded, settings, is_static)
        for note in (*loaded.notes, *self._pipeline.detector.retirements):
            warnings.warn(note, stacklevel=2)
        self._thread_pools = ThreadpoolController()

    def update(
        self, image: Array, time_s: float | datetime | timedelta, pose: Array | None = None, boxes: Array | None = None
    ) -> Observation:
        """`image` is BGR or grey, as OpenCV reads it. `pose` is the 4x4 matrix from the optical frame to a world.

        With `detector="external"`, `boxes` holds rows of left, top, width, height and score.
        """
        shot = arguments.bgr(image), arguments.stamp_ns(time_s), self._info, arguments.placement(pose)
        outside = arguments.outside(boxes, self._reads_boxes)
        with self._thread_pools.limit(limits=1):  # the matrices are small, so more threads would only spin
            frame = self._pipeline.admission.update(*shot)
            result = self._pipeline.update(frame, outside)
        people = _in_metres(result.people) if frame.scene.camera else _in_pixels(result)
        problem = " | ".join(problem.text for problem in self._pipeline.checks.problems)
        unseen = list(map(tuple, unseen_points(result.people)))
        return Observation(result.scored.scene.status, problem, people, result.target, unseen)

    def follow(self, person: int = 0) -> int:
        """Makes that id the target, or for 0 the nearest person ahead. Gives the id."""
        return self._pipeline.tracker.follow(person)

    def unfollow(self) -> None:
        self._pipeline.tracker.target.release()


def _in_metres(people: People) -> list[Person]:
    found = []
    for record, box in zip(people_records(people), people.scene.view.boxes_in_source(people.boxes), strict=True):
        for name in ("position", "velocity"):
            record[name] = tuple(record[name])
            record[f"{name}_covariance"] = np.reshape(record[f"{name}_covariance"], (3, 3))
        found.append(Person(box=tuple(box.tolist()) if box[2:].all() else None, **record))
    return found


def _in_pixels(result: Result) -> list[Person]:
    """The tracked, and the validated who have no id yet."""
    is_new = ~(iou(result.validated.boxes, result.tracked.boxes) > SAME_IOU).any(axis=1)
    rows: Detections = result.tracked.followed_by(result.validated[is_new])
    boxes = map(tuple, rows.scene.view.boxes_in_source(rows.boxes).tolist())
    return list(map(Person, rows.id.tolist(), rows.probability.tolist(), boxes, rows.seconds_since_seen.tolist()))
