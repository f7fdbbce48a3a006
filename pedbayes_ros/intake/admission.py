"""Decides whether a picture is the next frame, starts a new epoch, or shows nothing; and makes it upright and small."""

from dataclasses import dataclass

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.camera import Camera
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Scene, Status
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.core.view import View
from pedbayes_ros.intake.blindness import blindness
from pedbayes_ros.intake.calibration import CameraInfo

JUMP_FORWARD_S, JUMP_BACK_S, FROZEN_S = 5.0, 0.5, 2.0
MAX_SIDE_PX = 4096
TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass(frozen=True)
class AdmissionSettings(Settings):
    max_megapixels: float = setting(
        0.55, "Larger images are shrunk to this. Raising it finds people further away, at a cost in time.", (0.02, 10)
    )
    image_rotation_deg: int = setting(
        0, "The clockwise turn that makes the image upright. Outputs stay in its own pixels.", choices=(0, 90, 180, 270)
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
        self.blindness = ""
        self.reset()

    def reset(self) -> None:
        """The next frame starts an epoch."""
        self._last: Frame | None = None
        self._first_ns = self._changed_ns = 0

    def update(self, image: Array, stamp_ns: int, info: CameraInfo | None) -> Frame:
        view = self._view(image)
        last = self._last
        elapsed_s = (stamp_ns - last.scene.stamp_ns) / 1e9 if last else np.inf
        if last is None or view != last.scene.view or not -JUMP_BACK_S <= elapsed_s <= JUMP_FORWARD_S:
            self._epoch, self._first_ns, last = self._epoch + 1, stamp_ns, None
        elif elapsed_s <= 0:
            raise OutOfOrder("the frame's stamp is not after the last one's: check the camera driver's stamps")
        image = _upright(image, view)
        if last is None or self._settings.allow_identical_frames or cv2.norm(image, last.image, cv2.NORM_INF):
            self._changed_ns = stamp_ns
        is_frozen = (stamp_ns - self._changed_ns) / 1e9 >= FROZEN_S
        self.blindness = blindness(image) or ("frozen" if is_frozen else "")
        camera = self._camera(info, view)
        status = Status.BLIND if self.blindness else Status.OK if camera else Status.NO_CALIBRATION
        self._last = Frame(image, Scene(view, stamp_ns, (stamp_ns - self._first_ns) / 1e9, self._epoch, status, camera))
        return self._last

    def _view(self, image: Array) -> View:
        height, width = image.shape[:2]
        scale = min(
            1, (self._settings.max_megapixels * 1e6 / (width * height)) ** 0.5, MAX_SIDE_PX / max(width, height)
        )
        return View((width, height), float(scale), self._settings.image_rotation_deg)

    def _camera(self, info: CameraInfo | None, view: View) -> Camera | None:
        self.calibration_problem = "" if info else "there is no calibration"
        try:
            return info.camera(view.source_size, self._settings.rectified) if info else None
        except InputError as problem:
            self.calibration_problem = str(problem)
            return None


def _upright(image: Array, view: View) -> Array:
    size = view.size[::-1] if view.rotation_deg % 180 else view.size
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:  # halving first is fast, and does not alias
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    if image.shape[1::-1] != size:
        image = cv2.resize(image, size)
    return cv2.rotate(image, TURNS[view.rotation_deg]) if view.rotation_deg else image
