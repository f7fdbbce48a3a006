"""Scenes whose truth is known: real people, cut from vtest.avi, placed before a camera on a flat ground."""

from dataclasses import dataclass

import cv2
import numpy as np

from pedbayes_ros.core.boxes import clip, iou
from pedbayes_ros.intake.calibration import CameraInfo

SIZE, FOCAL_PX = (640, 480), 500.0
K = (FOCAL_PX, 0.0, 319.5, 0.0, FOCAL_PX, 239.5, 0.0, 0.0, 1.0)
INFO = CameraInfo(*SIZE, K)
# Frame, and a window that holds nobody else.
WHERE = {
    "dark": (58, 621, 234, 47, 119),
    "red": (439, 612, 251, 55, 109),
    "blue": (669, 562, 262, 62, 120),
    "striped": (152, 556, 220, 51, 100),
}


@dataclass(frozen=True)
class Person:
    who: str
    x: float
    z: float
    height_m: float = 1.75
    raised_m: float = 0.0
    is_lying: bool = False


class Street:
    def __init__(self, video):
        capture, frames, wanted = cv2.VideoCapture(str(video)), {}, {place[0] for place in WHERE.values()}
        for number in range(700):
            capture.grab()
            if number % 50 == 0 or number in wanted:
                frames[number] = capture.retrieve()[1]
        empty = np.median(list(frames.values()), axis=0).astype(np.uint8)
        self.backdrop = cv2.copyMakeBorder(empty[:480, 128:], 120, 120, 120, 120, cv2.BORDER_REFLECT)
        self._sprites = {}
        for who, (number, left, top, width, height) in WHERE.items():
            window = np.s_[top : top + height, left : left + width]
            mask = (cv2.absdiff(frames[number][window], empty[window]).max(axis=2) > 45).astype(np.uint8)
            mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3)))
            x, y, w, h = cv2.boundingRect(cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3))))
            self._sprites[who] = np.dstack([frames[number][window], 255 * mask])[y : y + h, x : x + w]
        self._noise = np.random.default_rng(0).integers(-2, 3, (SIZE[1] + 64, SIZE[0], 3)).astype(np.int16)
        self.shots = 0

    def _sprite(self, person):
        return np.ascontiguousarray(np.rot90(self._sprites[person.who], person.is_lying))

    def box(self, person, camera_height_m=1.0, shift=(0, 0)):
        px = FOCAL_PX / person.z
        sprite = self._sprite(person)
        height = person.height_m * px * len(sprite) / max(sprite.shape[:2])
        width, sole = height * sprite.shape[1] / len(sprite), SIZE[1] / 2 + (camera_height_m - person.raised_m) * px
        return np.array([SIZE[0] / 2 + person.x * px - width / 2 + shift[0], sole - height + shift[1], width, height])

    def picture(self, people=(), camera_height_m=1.0, shift=(0, 0), behind=None):
        """`shift` moves the whole picture, as a camera that pans or pitches does. Each one has its own sensor noise."""
        image = (
            self.backdrop[120 - shift[1] :, 120 - shift[0] :][: SIZE[1], : SIZE[0]].copy() if behind is None else behind
        )
        for person in sorted(people, key=lambda person: -person.z):
            sprite, box = self._sprite(person), self.box(person, camera_height_m, shift)
            zoom = box[3] / len(sprite)
            layer = cv2.warpAffine(
                sprite, np.array([[zoom, 0, box[0] + zoom / 2 - 0.5], [0, zoom, box[1] + zoom / 2 - 0.5]]), SIZE
            )
            alpha = layer[..., 3] / np.float32(255)
            image = cv2.blendLinear(np.ascontiguousarray(layer[..., :3]), image, alpha, 1 - alpha)
        self.shots += 1
        return cv2.add(image, self._noise[self.shots % 64 :][: SIZE[1]], dtype=cv2.CV_8U)


def row_on(detections, box):
    """The row whose box is on `box`, or None."""
    overlaps = iou(clip(detections.boxes, SIZE), clip(box[None], SIZE))[:, 0]
    return int(overlaps.argmax()) if overlaps.max(initial=0) >= 0.5 else None


class Shoot:
    """Feeds a pipeline one picture after another."""

    def __init__(self, street, pipeline, fps=10.0, info=INFO, camera_height_m=1.0):
        self.street, self.pipeline, self.fps, self.info = street, pipeline, fps, info
        street.shots = 0  # so that no test depends on those before it
        self.camera_height_m, self.time_s = camera_height_m, 1.0

    def show(self, image, outside=None):
        self.time_s += 1 / self.fps
        return self.pipeline.update(self.pipeline.admission.update(image, round(self.time_s * 1e9), self.info), outside)

    def frame(self, *people, shift=(0, 0)):
        return self.show(self.street.picture(people, self.camera_height_m, shift))

    def row(self, detections, person, shift=(0, 0)):
        return row_on(detections, self.street.box(person, self.camera_height_m, shift))
