"""What a user would pick instead, at its defaults. `make peers` installs it."""

import cv2
import numpy as np


class BotSort:
    def __init__(self, fps):
        import supervision
        import trackers

        self._detections, self._tracker = supervision.Detections, trackers.BoTSORTTracker(frame_rate=fps)

    def update(self, image, boxes, scores):
        """Rows of id and box."""
        corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
        found = self._tracker.update(
            self._detections(corners, confidence=scores, class_id=np.zeros(len(boxes), int)), image
        )
        if not len(found):
            return np.zeros((0, 5))
        rows = np.column_stack([found.tracker_id + 1, found.xyxy[:, :2], found.xyxy[:, 2:] - found.xyxy[:, :2]])
        return rows[rows[:, 0] > 0]


def opencv_hog(image):
    """Windows and their scores at Klinger et al.'s settings, ungrouped, in the image's own pixels."""
    descriptor = cv2.HOGDescriptor()
    descriptor.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
    windows, scores = descriptor.detectMultiScale(cv2.resize(image, None, fx=2, fy=2), -0.6, (8, 8), (24, 24), 1.05, 0)
    return np.reshape(windows, (-1, 4)) / 2, np.ravel(scores)


def fps_of(sequence):
    shots = sequence.shots()
    return round(1e9 / -(next(shots).stamp_ns - next(shots).stamp_ns), 2)
