"""The `detector` node: the only one that touches the camera."""

import time

from pedbayes_ros import recipes
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import GroundSource, Scene
from pedbayes_ros.core.settings import Settings
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.intake.admission import Admission, AdmissionSettings
from pedbayes_ros.intake.encodings import decode
from pedbayes_ros.intake.placement import FrameSettings
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.base import BaseNode, Process, unique_start
from pedbayes_ros.ros.camera import Arrival, CameraInput
from pedbayes_ros.ros.depth import DepthInput
from pedbayes_ros.ros.external import ExternalInput
from pedbayes_ros.ros.handover import Origin
from pedbayes_ros.ros.health import Problem
from pedbayes_ros.ros.messages import header_of, stamp_of
from pedbayes_ros.ros.node_settings import CameraSettings, ModelSettings
from pedbayes_ros.ros.pacing import Pace
from pedbayes_ros.ros.running import run
from pedbayes_ros.ros.stamps import Stamps
from pedbayes_ros.ros.tf import TfInput, TfReport
from pedbayes_ros.scene.mount import MountSettings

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
        topics.TF,
        topics.TF_STATIC,
        topics.VALIDATED,
    )
    OUTPUTS = (topics.FRAME, topics.POSE, topics.CANDIDATES)

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        camera, detector = self.settings.of(CameraSettings), self.settings.of(DetectorSettings)
        self.on_setting(self.settings.of(CameraSettings))
        self._admission = Admission(self.settings.of(AdmissionSettings), unique_start())
        self._detector = recipes.detector(self.model, detector, self.settings.of(MountSettings))
        self._camera = (ExternalInput if detector.detector == "external" else CameraInput)(self, camera)
        self._depth = DepthInput(self, camera.depth) if camera.depth else None
        self._tf, self._tf_report = TfInput(self, self.settings.of(FrameSettings)), TfReport()
        self._stamps, self._pace = Stamps(self, camera), Pace(self)
        self._scene: Scene | None = None
        self._frame_id, self._busy_s = "", 0.0

    def restart(self) -> None:
        self._admission.reset()
        self._camera.newest = self._scene = None

    def on_setting(self, changed: Settings) -> None:
        admission = self.settings.of(AdmissionSettings)
        if admission.allow_identical_frames is None:
            admission.allow_identical_frames = self.get_parameter("use_sim_time").value
        if isinstance(changed, FrameSettings | MountSettings):  # what was learnt of the scene no longer holds
            self._admission.reset()

    def work(self) -> None:
        arrival, started_s = self._camera.newest, time.monotonic()
        if arrival is None or self._pace.is_waiting:
            return
        self._camera.newest = None
        try:
            self._detect(self._admit(arrival), arrival)
        except InputError as error:
            self.health.rejected(f"frames are dropped: {error}")
        else:
            self._busy_s += (time.monotonic() - started_s - self._busy_s) / 4

    def _admit(self, arrival: Arrival) -> Frame:
        message = self._camera.message(arrival)
        image, stamp_ns = decode(message), self._stamps.stamp_ns(stamp_of(message), arrival.delivery.arrived_ns)
        self._frame_id = self.settings.of(FrameSettings).optical_frame_id or message.header.frame_id
        steadiness = self._camera.steadiness
        if steadiness.is_another_camera(message.header.frame_id):
            self._admission.reset()
        placement = self._tf.placement(message.header.frame_id, stamp_ns)
        depth = self._depth.at(stamp_of(message), (image.shape[1], image.shape[0])) if self._depth else None
        frame = self._admission.update(image, stamp_ns, self._camera.info(), placement, depth, steadiness.distrust())
        if self._scene and frame.scene.epoch != self._scene.epoch:
            self.health.count("resets")
            steadiness.count_reset()
        self._scene = frame.scene
        return frame

    def _detect(self, frame: Frame, arrival: Arrival) -> None:
        header, arrived_ns = header_of(frame.scene.stamp_ns, self._frame_id), arrival.delivery.arrived_ns
        self.hand_over(topics.FRAME, frame, header)  # it travels while we detect
        candidates = self._detector.update(frame, arrival.outside)
        scene = self._scene = candidates.scene
        self.hand_over(topics.POSE, Origin(header, scene.pose, arrived_ns, self.model.checksum), header)
        self.hand_over(topics.CANDIDATES, candidates, header)
        self._pace.wait_for(scene.stamp_ns)
        self._tf_report.update(frame.placement, scene, self._detector.estimator.odometer.jumps)
        self.health.published(arrived_ns, scene, candidates=len(candidates), **self._tf_report.values)

    def check(self) -> list[Problem]:
        for note in (*self.model.notes, *self._detector.notes):
            self.health.note(note)
        problems = self._camera.check() + (self._depth.check() if self._depth else [])
        if self._scene and not self.health.is_starved:
            problems += self._stamps.check() + self._problems_of(self._scene) + self._tf_report.problems(self._frame_id)
        return problems

    def _problems_of(self, scene: Scene) -> list[Problem]:
        admission, found = self._admission, []
        if admission.blindness and not self._camera.steadiness.distrust():
            text = f"blind, as the picture is {admission.blindness}: check the lens, the exposure and the driver"
            found.append(Problem("blind", text))
        if admission.calibration_problem:
            text = (
                f"no positions, as {admission.calibration_problem}; a valid one must come on {self._camera.info_topic}"
            )
            found.append(Problem("calibration", text))
        if admission.lens_problem:
            found.append(Problem("lens", admission.lens_problem))
        if self._detector.proposer.problem:
            found.append(Problem("boxes", self._detector.proposer.problem, is_error=True))
        if scene.ground.source == GroundSource.PEOPLE_AGAINST_MOUNT:
            text = (
                f"the people seen put the camera {scene.ground.camera_height_m:.2f} m up and disagree with the given "
                "mount, which is ignored: measure camera_height_m, camera_pitch_rad and camera_roll_rad again, "
                "or mend tf"
            )
            found.append(Problem("mount", text))
        if not self._frame_id:
            text = "the images have no frame id, so nothing can be transformed: set optical_frame_id"
            found.append(Problem("unnamed", text))
        if self._busy_s > SLOW_S:
            text = f"a frame takes {self._busy_s:.1f} s: lower max_megapixels, raise min_height_px, or unset detector"
            found.append(Problem("slow", text))
        return found


def main() -> None:
    run(DetectorNode)
