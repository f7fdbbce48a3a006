"""The `detector` node: the only one that touches the camera."""

import time
from functools import partial

from pedbayes_ros import recipes
from pedbayes_ros.checks.inputs import InputChecks
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.problems import Problem
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.core.settings import Settings
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.intake.admission import Admission, AdmissionSettings
from pedbayes_ros.intake.depth import with_depth
from pedbayes_ros.intake.encodings import decode
from pedbayes_ros.intake.placement import FrameSettings
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.inputs.camera import Arrival, CameraInput
from pedbayes_ros.ros.inputs.depth import DepthInput
from pedbayes_ros.ros.inputs.external import ExternalInput
from pedbayes_ros.ros.inputs.stamps import Stamps
from pedbayes_ros.ros.inputs.tf import TfInput
from pedbayes_ros.ros.messages.images import header_of, stamp_of
from pedbayes_ros.ros.node.base import BaseNode, Process, unique_start
from pedbayes_ros.ros.node.handover import Origin
from pedbayes_ros.ros.node.pacing import Pace
from pedbayes_ros.ros.node.running import run
from pedbayes_ros.ros.settings import CameraSettings, ModelSettings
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
        self._tf = TfInput(self, self.settings.of(FrameSettings))
        self._checks = InputChecks(self._admission, self._detector)
        self._stamps, self._pace = Stamps(self, camera), Pace(self)
        self._scene: Scene | None = None
        self._frame_id, self._busy_s, self._has_tf = "", 0.0, False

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
        if self._pace.is_waiting:
            return
        arrival, self._camera.newest, started_s = self._camera.newest, None, time.monotonic()
        if (arrival := self._depth.release(arrival) if self._depth else arrival) is None:
            return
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
        steadiness.count_image(image)
        if steadiness.is_another_camera(message.header.frame_id):
            self._admission.reset()
        placement = self._tf.placement(message.header.frame_id, stamp_ns)
        frame = self._admission.update(image, stamp_ns, self._camera.info(), placement, steadiness.distrust())
        if self._scene and frame.scene.epoch != self._scene.epoch:
            self.health.count("resets")
            steadiness.count_reset()
        self._scene, self._has_tf = frame.scene, bool(placement.in_world or placement.on_base)
        return with_depth(frame, partial(self._depth.of, message)) if self._depth else frame

    def _detect(self, frame: Frame, arrival: Arrival) -> None:
        header, arrived_ns = header_of(frame.scene.stamp_ns, self._frame_id), arrival.delivery.arrived_ns
        self.hand_over(topics.FRAME, frame, header)  # it travels while we detect
        candidates = self._checks.update(frame, self._detector.update(frame, arrival.outside))
        scene = self._scene = candidates.scene
        self.hand_over(topics.POSE, Origin(header, scene.pose, arrived_ns, self.model.checksum), header)
        self.hand_over(topics.CANDIDATES, candidates, header)
        self._pace.wait_for(scene.stamp_ns)
        placement, jumps = frame.placement, self._detector.estimator.odometer.jumps
        pose = "tf" if placement.in_world else f"from the background's flow, as {placement.problem}"
        of_tf = {"pose": pose, "tf_late_ms": round(1e3 * placement.late_s), "tf_jumps": jumps}
        self.health.published(arrived_ns, scene, candidates=len(candidates), **of_tf)

    def check(self) -> list[Problem]:
        for note in (*self.model.notes, *self._detector.notes):
            self.health.note(note)
        if self._depth:
            self._depth.subscription.follow()
        problems = self._camera.check()
        if self._scene and not self.health.is_starved:
            problems += self._stamps.check() + self._checks.problems + self._own_problems(self._scene)
        return problems

    def _own_problems(self, scene: Scene) -> list[Problem]:
        found = []
        if scene.camera is None:
            found.append(Problem("info", f"the calibration must come on {self._camera.info_topic}"))
        if self._frame_id.endswith("_link") and "optical" not in self._frame_id and not self._has_tf:
            text = f"{self._frame_id} sounds like a body frame, but positions are in optical axes: set optical_frame_id"
            found.append(Problem("body", text))
        if not self._frame_id:
            text = "the images have no frame id, so nothing can be transformed: set optical_frame_id"
            found.append(Problem("unnamed", text))
        if self._busy_s > SLOW_S:
            text = f"a frame takes {self._busy_s:.1f} s: lower max_megapixels, raise min_height_px, or unset detector"
            found.append(Problem("slow", text))
        return found


def main() -> None:
    run(DetectorNode)
