"""Decides whether a picture is the next frame, starts a new epoch, or shows nothing; and makes it upright and small."""

from dataclasses import dataclass, replace

import cv2

from pedbayes_ros.core.arrays import Array, changed
from pedbayes_ros.core.camera import Camera
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.pose import Placement, Pose
from pedbayes_ros.core.scene import Scene, Status
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.core.view import View
from pedbayes_ros.intake.blindness import blindness, partial_blindness
from pedbayes_ros.intake.calibration import CameraInfo, lens_problem
from pedbayes_ros.intake.freezing import Freezing

JUMP_FORWARD_S, JUMP_BACK_S = 5.0, 0.5
OTHER_LENS_SHARE = 0.02  # a focal length that changes by more starts an epoch
CLEARLY_DOWN = 0.6  # the share of gravity along a side of the image that turns it
MAX_SIDE_PX = 4096
TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass
class AdmissionSettings(Settings):
    max_megapixels: float = setting(
        0.55, "Larger images are shrunk to this. Raising it finds people further away, at a cost in time.", (0.02, 10)
    )
    image_rotation_deg: int | None = setting(
        None,
        "The clockwise turn that makes the image upright. If unset, tf's, or 0. Outputs stay in its own pixels.",
        choices=(0, 90, 180, 270),
    )
    rectified: bool = setting(False, "The image is already rectified: use P and ignore D.")
    allow_identical_frames: bool | None = setting(
        None, "Identical frames are normal, as from a simulator, and no frozen driver. If unset, as `use_sim_time`."
    )


class OutOfOrder(InputError):
    """A frame that is late or repeated."""


class Admission:
    def __init__(self, settings: AdmissionSettings, first_epoch: int = 1) -> None:
        self._settings = settings
        self._epoch = first_epoch - 1
        self.calibration_problem = ""
        self.blindness, self.is_distrusted = "", False
        self._freezing = Freezing()
        self._rotation_deg = 0
        self.reset()

    @property
    def lens_problem(self) -> str:
        scene = self._last and self._last.scene
        return lens_problem(scene.camera, scene.view.source_size) if scene and scene.camera else ""

    def reset(self) -> None:
        """The next frame starts an epoch."""
        self._last: Frame | None = None
        self._first: Scene | None = None

    def update(
        self,
        image: Array,
        stamp_ns: int,
        info: CameraInfo | None,
        placement: Placement | None = None,
        distrust: str = "",
    ) -> Frame:
        """`distrust` makes it blind, for a reason that the picture does not show."""
        placement = placement or Placement()
        view = self._view(image, placement)
        scene = Scene(view, stamp_ns, camera=self._camera(info, view, placement))
        if self._first is None or self._last is None or _starts_epoch(scene, self._first, self._last.scene):
            self._epoch, self._first, self._last = self._epoch + 1, scene, None
        elif stamp_ns <= self._last.scene.stamp_ns:
            raise OutOfOrder("the frame's stamp is not after the last one's: check the camera driver's stamps")
        scene = replace(scene, time_s=(stamp_ns - self._first.stamp_ns) / 1e9, epoch=self._epoch)
        frame = Frame(upright(image, view), scene, _of_upright_axes(placement, view))

        frozen = self._freezing.update(frame, self._last, bool(self._settings.allow_identical_frames))
        unreadable = distrust or blindness(frame) or frozen
        self.is_distrusted, self.blindness = bool(distrust), unreadable or partial_blindness(frame)
        if_seen = Status.OK if scene.camera else Status.NO_CALIBRATION
        status = Status.BLIND if self.blindness else if_seen
        self._last = changed(frame, scene=changed(scene, status=status), is_readable=not unreadable)
        return self._last

    def _view(self, image: Array, placement: Placement) -> View:
        height, width = image.shape[:2]
        scale = min(
            1, (self._settings.max_megapixels * 1e6 / (width * height)) ** 0.5, MAX_SIDE_PX / max(width, height)
        )
        mounted = placement.on_base
        if self._settings.image_rotation_deg is not None:
            self._rotation_deg = self._settings.image_rotation_deg
        elif mounted:
            self._rotation_deg = _rotation_by_tf(mounted, self._rotation_deg)
        view = View((width, height), float(scale), self._rotation_deg)
        if self._last and self._last.scene.view == view:
            return self._last.scene.view  # with what it has cached
        return view

    def _camera(self, info: CameraInfo | None, view: View, placement: Placement) -> Camera | None:
        """With axes that tf has wrong, positions would be on the wrong side."""
        if placement.on_base and _rotation_by_tf(placement.on_base, view.rotation_deg) != view.rotation_deg:
            self.calibration_problem = (
                "tf contradicts image_rotation_deg: turn the camera's optical frame in tf instead"
            )
            return None
        self.calibration_problem = "" if info else "there is no calibration"
        try:
            return info.camera(view.source_size, self._settings.rectified) if info else None
        except InputError as problem:
            self.calibration_problem = str(problem)
            return None


def _rotation_by_tf(on_base: Pose, otherwise_deg: int) -> int:
    x, y, _ = -on_base.rotation[2]  # gravity, in the image
    downness = {0: y, 90: x, 180: -y, 270: -x}
    is_clear = downness[otherwise_deg] < CLEARLY_DOWN < max(downness.values())
    return max(downness, key=downness.__getitem__) if is_clear else otherwise_deg


def _starts_epoch(scene: Scene, first: Scene, last: Scene) -> bool:
    """Whatever was learnt through another lens, or a guessed one, is wrong for this one."""
    if scene.view != first.view or (scene.camera is None) != (first.camera is None):
        return True
    is_other_lens = abs(scene.focal_px / first.focal_px - 1) > OTHER_LENS_SHARE
    return is_other_lens or not -JUMP_BACK_S <= (scene.stamp_ns - last.stamp_ns) / 1e9 <= JUMP_FORWARD_S


def _of_upright_axes(placement: Placement, view: View) -> Placement:
    upright = Pose(view.axes.T)
    in_world, on_base = (pose @ upright if pose else None for pose in (placement.in_world, placement.on_base))
    return replace(placement, in_world=in_world, on_base=on_base)


def upright(image: Array, view: View) -> Array:
    size = view.size[::-1] if view.rotation_deg % 180 else view.size
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:  # halving first is fast, and does not alias
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    if image.shape[1::-1] != size:
        image = cv2.resize(image, size)
    return cv2.rotate(image, TURNS[view.rotation_deg]) if view.rotation_deg else image
