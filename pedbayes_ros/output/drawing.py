"""The annotated picture of the debug topic and of `--video`."""

from collections import deque

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import feet
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model import Model
from pedbayes_ros.core.scene import Status
from pedbayes_ros.output.segmenter import Segmenter

TRAIL_S = 2.0
WHITE = 255, 255, 255
FONT = cv2.FONT_HERSHEY_SIMPLEX


def colour_of(person: int) -> tuple[int, int, int]:
    """A BGR colour that is far from those of neighbouring ids."""
    hue = np.array([[[person * 67 % 180, 230, 255]]], np.uint8)
    blue, green, red = cv2.cvtColor(hue, cv2.COLOR_HSV2BGR)[0, 0].tolist()
    return blue, green, red


def label_of(person: int) -> str:
    """The id's last digits: the nodes count ids from the clock."""
    return f"#{person % 10_000}" if person else "new"


class Painter:
    def __init__(self, model: Model) -> None:
        self._segmenter = Segmenter(model)
        self._trails: dict[int, deque[tuple[float, Array, Array]]] = {}

    def paint(self, frame: Frame, tracked: Detections, target: int = 0) -> Array:
        """Each person's box, id, range, trail and outline. The one with the id `target` is marked."""
        canvas, scene, outlines = frame.image.copy(), tracked.scene, self._segmenter.polygons(frame, tracked)
        self._trails = {person: self._trails.get(person, deque()) for person in tracked.id.tolist()}
        for i, (person, trail) in enumerate(self._trails.items()):
            colour, seen = colour_of(person), tracked.seconds_since_seen[i] == 0
            trail.append((scene.time_s, feet(tracked.boxes)[[i]], scene.motion))
            while trail[0][0] < scene.time_s - TRAIL_S:
                trail.popleft()
            points = np.vstack([scene.follow_camera(point, motion) for _, point, motion in trail])
            cv2.polylines(canvas, [points.astype(np.int32)], False, colour, 2, cv2.LINE_AA)
            if person in outlines:
                cv2.polylines(canvas, [outlines[person].astype(np.int32)], True, colour, 1, cv2.LINE_AA)
            left, top, width, height = np.round(tracked.boxes[i]).astype(int).tolist()
            cv2.rectangle(canvas, (left, top), (left + width, top + height), colour, 2 if seen else 1)
            distance = np.linalg.norm(tracked.position[i])
            label = label_of(person) + (f" {distance:.1f} m" if np.isfinite(distance) else "")
            if person == target:
                cv2.rectangle(canvas, (left - 3, top - 3), (left + width + 3, top + height + 3), WHITE, 2)
                label = f"TARGET {label}"
            _write(canvas, label, (max(left, 0), max(top - 4, 12)), colour)
        if scene.status != Status.OK:
            _write(canvas, scene.status.name, (6, canvas.shape[0] - 8), WHITE)
        return canvas


def _write(canvas: Array, text: str, corner: tuple[int, int], colour: tuple[int, int, int]) -> None:
    cv2.putText(canvas, text, corner, FONT, 0.45, (0, 0, 0), 3, cv2.LINE_AA)
    cv2.putText(canvas, text, corner, FONT, 0.45, colour, 1, cv2.LINE_AA)
