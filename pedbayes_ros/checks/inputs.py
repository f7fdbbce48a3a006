"""Checks tf, depth, the mount and another detector against the picture, and words all that is wrong with an input."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pedbayes_ros.checks.orientation import Orientation
from pedbayes_ros.checks.votes import Votes
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import clip, cut_by_border, iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.problems import Problem
from pedbayes_ros.core.scene import GroundSource, Scene, Status
from pedbayes_ros.detection.detector import Detector
from pedbayes_ros.intake.admission import Admission
from pedbayes_ros.intake.blindness import is_speckled
from pedbayes_ros.scene.body import SHORTEST_ADULT_M, Bodies

LASTS_S = 3.0  # a problem that is over in a moment is told for this long
ON_THEM_IOU, NEAR_SHARE = 0.4, 0.25  # of somebody's box with another detector's; of the picture's height
SHORTEST_M, TALLEST_M = 0.4, 2.6
FASTEST_M_S, LONGEST_STEP_S = 50.0, 15.0  # the manual spaces unrelated stills by 10 s
MISPLACED = (
    "the other detector has no usable box on the people in the picture. Check its classes, and if its boxes are in its "
    "network's pixels or are corners, set external_width, external_height and external_fit, or external_corners"
)
DEPTH_UNITS = "people would be dwarfs or giants at those depths: 16UC1 must hold millimetres, and 32FC1 metres"


class InputChecks:
    def __init__(self, admission: Admission, detector: Detector) -> None:
        self._admission, self._detector, self._orientation = admission, detector, Orientation(detector.network)
        self._misplaced, self._odd_depth, self._too_short = Votes(), Votes(), Votes()
        self._had_tf, self._depth_s, self._stamp_s = False, -np.inf, np.inf
        self.problems: list[Problem] = []  # of the last frame

    def update(self, frame: Frame, candidates: Detections) -> Detections:
        """The candidates, BLIND if they cannot be right, and without a depth that cannot be."""
        scene, people = candidates.scene, self._detector.people
        blinding = list(self._of_candidates(frame, candidates, people))
        if blinding:
            candidates = candidates.replace(scene=replace(scene, status=Status.BLIND))
        is_impossible = _has_impossible_depth(candidates)
        unused = self._why_depth_is_unused(frame, is_impossible[candidates.is_likely & (candidates.cues.depth_m > 0)])
        is_cut = cut_by_border(candidates.boxes, scene.view.size).any(axis=1)  # their height is a guess
        is_unused = bool(unused) | (is_impossible & ~is_cut)
        candidates = candidates.with_cues(depth_m=np.where(is_unused, np.nan, candidates.cues.depth_m))
        depth = [Problem("depth", f"the depth images are not used: {unused}")] if unused else []
        self.problems = [*blinding, *self._of_camera(frame), *self._of_tf(frame, scene), *depth]
        self.problems += self._of_mount(frame, people.replace(scene=scene))
        return candidates

    def _of_candidates(self, frame: Frame, candidates: Detections, people: Detections) -> Iterator[Problem]:
        if (rotation_deg := self._orientation.update(frame, people)) is not None:
            text = f"people are upright only with image_rotation_deg={rotation_deg}: make tf agree with the picture"
            yield Problem("turned", text, is_error=True)
        if (speed_m_s := np.linalg.norm(candidates.scene.pose.velocity)) > FASTEST_M_S and frame.placement.in_world:
            text = f"by its pose the camera moves at {speed_m_s:.0f} m/s: give the pose in metres, and times in seconds"
            yield Problem("speed", text, is_error=True)
        size = candidates.scene.view.size
        is_judged = people.is_sure & ((people.boxes[:, 3] > NEAR_SHARE * size[1]) | candidates.is_likely.any())
        has_a_box = (iou(clip(people.boxes, size), clip(candidates.boxes, size)) > ON_THEM_IOU).any(axis=1)
        is_others = candidates.scene.detector in ("external", "onnx")
        if self._misplaced.update(~has_a_box[is_judged & is_others], frame.scene) or self._detector.proposer.is_lost:
            yield Problem("boxes", MISPLACED, is_error=True)

    def _of_camera(self, frame: Frame) -> Iterator[Problem]:
        admission = self._admission
        step_s, self._stamp_s = frame.scene.stamp_ns / 1e9 - self._stamp_s, frame.scene.stamp_ns / 1e9
        if step_s > LONGEST_STEP_S:
            yield Problem("time", f"the time has jumped by {step_s:.0f} s, so ids are new: it must be in seconds")
        if admission.blindness:
            cause = admission.blindness if admission.is_distrusted else f"the picture is {admission.blindness}"
            yield Problem("blind", f"blind, as {cause}", is_error=admission.is_distrusted)
        if admission.calibration_problem:
            yield Problem("calibration", f"no positions, as {admission.calibration_problem}")
        if frame.is_readable and is_speckled(frame):
            yield Problem("dots", "the picture is full of dots, which hide people: turn the infrared projector off")
        if admission.lens_problem:
            yield Problem("lens", admission.lens_problem)

    def _of_tf(self, frame: Frame, scene: Scene) -> Iterator[Problem]:
        """A camera that has never had tf is no fault."""
        placement, odometer = frame.placement, self._detector.estimator.odometer
        self._had_tf |= placement.in_world is not None or placement.late_s > 0
        by_flow = "the camera's motion comes from the background's flow"
        if self._had_tf and placement.problem:
            yield Problem("tf", f"{placement.problem}: people are in the camera's frame, and {by_flow}")
        if scene.time_s - odometer.jumped_s < LASTS_S:
            yield Problem("jump", f"tf has jumped, so {by_flow} there: {placement.world_frame} should be smooth")
        if odometer.is_contradicted:
            yield Problem("stuck", f"the picture turns otherwise than tf, so {by_flow}: check odometry and the joints")
        if placement.is_body_frame and "optical" in placement.camera_frame:
            text = f"in tf, {placement.camera_frame} has z up, and is taken for a body frame: turn it to optical axes"
            yield Problem("axes", text)

    def _why_depth_is_unused(self, frame: Frame, is_impossible: Array) -> str:
        scene = frame.scene
        if self._odd_depth.update(is_impossible, scene):
            return DEPTH_UNITS
        if frame.depth is not None:
            self._depth_s = scene.stamp_ns / 1e9
        return frame.depth_problem if abs(scene.stamp_ns / 1e9 - self._depth_s) > 1 else ""

    def _of_mount(self, frame: Frame, people: Detections) -> Iterator[Problem]:
        scene, placement = people.scene, frame.placement
        if placement.base_problem and scene.ground.source != GroundSource.MOUNT:
            yield Problem("base", f"there is no mount, as {placement.base_problem}: set base_frame_id")
        if scene.ground.source == GroundSource.PEOPLE_AGAINST_MOUNT:
            text = (
                f"the people seen put the camera {scene.ground.camera_height_m:.2f} m up and disagree with the given "
                "mount, which is ignored: measure camera_height_m, camera_pitch_rad and camera_roll_rad again, "
                "or mend tf"
            )
            yield Problem("mount", text)
        if scene.ground.source == GroundSource.MOUNT and not self._detector.estimator.mount.is_above_footprint:
            heights_m = Bodies.of(people.boxes[people.surely_stands], scene).heights_m(scene.ground)
            if self._too_short.update(heights_m < SHORTEST_ADULT_M, scene):
                text = (
                    "people look too short for the given mount, and are placed by their feet. Unless they are "
                    "children, check that its height counts from the floor: set camera_height_m, or add base_footprint"
                )
                yield Problem("short", text)


def _has_impossible_depth(people: Detections) -> Array:
    heights_m = people.boxes[:, 3] * people.cues.stature / people.scene.focal_px * people.cues.depth_m
    return (heights_m < SHORTEST_M) | (heights_m > TALLEST_M)
