"""The annotated picture of the debug topic and of `--video`."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import feet
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model import Model
from pedbayes_ros.core.people import People
from pedbayes_ros.core.scene import Status
from pedbayes_ros.output.from_above import FromAbove
from pedbayes_ros.output.lettering import WHITE, colour_of, label_of, write
from pedbayes_ros.output.segmenter import Segmenter

TRAIL_S = 2.0


class Painter:
    def __init__(self, model: Model) -> None:
        self._segmenter, self._from_above = Segmenter(model), FromAbove()
        self._trails: dict[int, Array] = {}  # rows of a time and a pixel
        self._motion: Array = np.zeros(4)

    def paint(self, frame: Frame, tracked: Detections, people: People, target: int = 0) -> Array:
        """The frame, and to its right the view from above."""
        picture = self._annotated(frame, tracked, target)
        return np.hstack([picture, self._from_above.paint(people, target, len(picture))])

    def _annotated(self, frame: Frame, tracked: Detections, target: int) -> Array:
        """Each person's box, id, range, trail and outline. The one with the id `target` is marked."""
        canvas, scene, outlines = frame.image.copy(), tracked.scene, self._segmenter.polygons(frame, tracked)
        earlier, self._trails = self._trails, {}
        for i, person in enumerate(tracked.id.tolist()):
            colour, seen = colour_of(person), tracked.seconds_since_seen[i] == 0
            trail = earlier.get(person or -1, np.zeros((0, 3)))
            trail[:, 1:] = scene.follow_camera(trail[:, 1:], self._motion)
            is_recent = np.abs(scene.time_s - trail[:, 0]) < TRAIL_S
            trail = self._trails[person] = np.vstack([trail[is_recent], (scene.time_s, *feet(tracked.boxes)[i])])
            cv2.polylines(canvas, [trail[:, 1:].astype(np.int32)], False, colour, 2, cv2.LINE_AA)
            if len(outlines.get(person, ())):
                cv2.polylines(canvas, [outlines[person].astype(np.int32)], True, colour, 1, cv2.LINE_AA)
            left, top, width, height = np.round(tracked.boxes[i]).astype(int).tolist()
            cv2.rectangle(canvas, (left, top), (left + width, top + height), colour, 2 if seen else 1)
            distance = np.linalg.norm(tracked.position[i])
            label = label_of(person) + (f" {distance:.1f} m" if np.isfinite(distance) else "")
            if person and person == target:
                cv2.rectangle(canvas, (left - 3, top - 3), (left + width + 3, top + height + 3), WHITE, 2)
                label = f"TARGET {label}"
            write(canvas, label, (max(left, 0), max(top - 4, 12)), colour)
        self._motion = scene.motion
        if scene.status != Status.OK:
            write(canvas, scene.status.name, (6, canvas.shape[0] - 8), WHITE)
        return canvas
