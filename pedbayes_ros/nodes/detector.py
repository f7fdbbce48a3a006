"""The `detector` node: the only one that touches the camera."""

import time

from pedbayes_ros import recipes
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.core.scene import GroundSource, Scene
from pedbayes_ros.detection.detector import DetectorSettings
from pedbayes_ros.intake.admission import Admission, AdmissionSettings
from pedbayes_ros.intake.encodings import decode
from pedbayes_ros.intake.placement import FrameSettings
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.base import DEPTH, BaseNode, spin, unique_start
from pedbayes_ros.ros.camera import STALE_S, Arrival, CameraInput
from pedbayes_ros.ros.depth import DepthInput
from pedbayes_ros.ros.external import ExternalInput
from pedbayes_ros.ros.health import Problem
from pedbayes_ros.ros.join import stamp_of_serialised
from pedbayes_ros.ros.messages import header_of, image_message, stamp_of, to_message
from pedbayes_ros.ros.node_settings import CameraSettings, ModelSettings
from pedbayes_ros.ros.tf import TfInput, TfReport
from pedbayes_ros.ros.world_messages import pose_message
from pedbayes_ros.scene.mount import MountSettings

PACE_S = 0.25  # the longest wait for the last frame's `validated`
REMEMBER_DROP_S = 3.0
SLOW_S = 0.2  # a frame


class DetectorNode(BaseNode):
    NAME = "detector"
    SETTINGS = (ModelSettings, CameraSettings, FrameSettings, AdmissionSettings, DetectorSettings, MountSettings)
    INPUTS = (
        topics.IMAGE,
        topics.COMPRESSED_IMAGE,
        topics.CAMERA_INFO,
        topics.DEPTH,
        topics.EXTERNAL,
        topics.VALIDATED,
    )
    OUTPUTS = (topics.FRAME, topics.POSE, topics.CANDIDATES)

    def __init__(self) -> None:
        super().__init__()
        values = self.values
        if values["allow_identical_frames"] is None:
            values["allow_identical_frames"] = self.get_parameter("use_sim_time").value
        self._admission = Admission(AdmissionSettings.pick(values), unique_start())
        self._model = load_model(values["model"])
        self._detector = recipes.detector(self._model, DetectorSettings.pick(values), MountSettings.pick(values))
        self._told: set[str] = set()
        self._tell_notes()
        self._camera = (ExternalInput if values["detector"] == "external" else CameraInput)(
            self, CameraSettings.pick(values)
        )
        self._tf = TfInput(self, FrameSettings.pick(values))
        self._depth = DepthInput(self, values["depth"]) if values["depth"] else None
        self._tf_report, self._frame_id = TfReport(), ""
        self.create_subscription(topics.VALIDATED.load(), topics.VALIDATED.name, self._on_validated, DEPTH, raw=True)
        self._scene: Scene | None = None
        self._has_validator = self._unstamped = False
        self._hold_until_s = self._busy_s = 0.0
        self._drops: dict[str, float] = {}  # when each cause last struck

    def _on_validated(self, raw: bytes) -> None:
        self.callbacks += 1
        if self._scene and stamp_of_serialised(raw) == self._scene.stamp_ns:
            self._hold_until_s = 0.0

    def work(self) -> None:
        arrival, started_s = self._camera.newest, time.monotonic()
        if arrival is None or started_s < self._hold_until_s:
            return
        self._camera.newest = None
        try:
            self._process(arrival)
        except InputError as error:
            self.health.count("rejected")
            self._drops = dict([*self._drops.items()][-3:]) | {str(error): started_s}
        else:
            self._busy_s += (time.monotonic() - started_s - self._busy_s) / 4
            self._hold_until_s = time.monotonic() + PACE_S * self._has_validator

    def _process(self, arrival: Arrival) -> None:
        message = self._camera.message(arrival)
        image, stamp_ns = decode(message), stamp_of(message) or arrival.clock_ns
        placement = self._tf.placement(message.header.frame_id, stamp_ns)
        depth = self._depth.at(stamp_ns, (image.shape[1], image.shape[0])) if self._depth else None
        frame = self._admission.update(image, stamp_ns, self._camera.info, placement, depth)
        if self._scene and frame.scene.epoch != self._scene.epoch:
            self.health.count("resets")
        self._scene = frame.scene
        header = header_of(frame.scene.stamp_ns, self.values["optical_frame_id"] or message.header.frame_id)
        self._unstamped, self._frame_id = not stamp_of(message), header.frame_id
        self.out[topics.FRAME].publish(image_message(frame.image, header))  # it travels while we detect
        candidates = self._detector.update(frame, arrival.outside)
        self.out[topics.POSE].publish(pose_message(candidates.scene.pose, header))
        self.out[topics.CANDIDATES].publish(to_message(candidates, header))
        self._scene = candidates.scene
        self._tf_report.update(placement, candidates.scene, self._detector.surveyor.odometer.jumps)
        self.health.published(
            arrival.monotonic_s, candidates.scene, candidates=len(candidates), **self._tf_report.values
        )

    def _tell_notes(self) -> None:
        for note in (*self._model.notes, *self._detector.notes):
            if note not in self._told:
                self._told.add(note)
                self.get_logger().info(note)
        self.health.notes = " | ".join(sorted(self._told))

    def check(self) -> list[Problem]:
        self._tell_notes()
        self._has_validator = self.count_publishers(self.resolve_topic_name(topics.VALIDATED.name)) > 0
        now, problems = time.monotonic(), self._camera.check()
        starved = now - (self.health.last_output_s or 0) > STALE_S
        recent = [cause for cause, when_s in self._drops.items() if now - when_s < REMEMBER_DROP_S]
        problems += [Problem(cause, f"frames are dropped: {cause}", starved) for cause in recent]
        if self._depth:
            problems += self._depth.check()
        if self._scene and not starved:
            problems += self._problems_of(self._scene) + self._tf_report.problems(self._frame_id)
        return problems

    def _problems_of(self, scene: Scene) -> list[Problem]:
        admission = self._admission
        texts = {
            "blind": admission.blindness
            and f"blind, as the picture is {admission.blindness}: check the lens, the exposure and the driver",
            "calibration": admission.calibration_problem
            and f"no positions, as {admission.calibration_problem}; a valid one must come on {self._camera.info_topic}",
            "mount": scene.ground.source == GroundSource.PEOPLE_AGAINST_MOUNT
            and f"the people seen put the camera {scene.ground.camera_height_m:.2f} m up and disagree with the given "
            "mount, which is ignored: measure camera_height_m, camera_pitch_rad and camera_roll_rad again, or mend tf",
            "unstamped": self._unstamped
            and "the images' stamps are zero, so arrival time is used: let the driver stamp them",
            "unnamed": not self._frame_id
            and "the images have no frame id, so nothing can be transformed: set optical_frame_id",
            "slow": self._busy_s > SLOW_S
            and f"a frame takes {self._busy_s:.1f} s: lower max_megapixels, raise min_height_px, or use detector:=hog",
        }
        return [Problem(kind, text) for kind, text in texts.items() if text]


def main() -> None:
    spin(DetectorNode)
