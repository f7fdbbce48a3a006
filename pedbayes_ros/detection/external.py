"""Boxes that another program has found."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import share_in_picture
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.detection.believed import Source
from pedbayes_ros.detection.proposer import MAX_CANDIDATES

MAX_OUTSIDE_DETECTIONS = 10_000


class ExternalDetector(Source):
    def boxes(self, frame: Frame, outside: Array | None) -> tuple[Array, Array]:
        """The best of the boxes that are numbers, of a body's size, and at least partly in the picture."""
        if outside is None:
            raise InputError("the external detector needs detections: give --detections FILE")
        if len(outside) > MAX_OUTSIDE_DETECTIONS:
            raise InputError(f"a frame has {len(outside)} detections, over the limit of {MAX_OUTSIDE_DETECTIONS}")
        rows = outside[np.isfinite(outside).all(axis=1)]
        rows = rows[(rows[:, 2:4] > 0).all(axis=1) & (np.abs(rows[:, :4]) < 1e6).all(axis=1)]
        view = frame.scene.view
        boxes = view.boxes_to_frame(rows[:, :4])
        usable = np.flatnonzero((share_in_picture(boxes, view.size) > 0.02) & (boxes[:, 2:] >= 2).all(axis=1))
        best = usable[np.argsort(-rows[usable, 4], kind="stable")[:MAX_CANDIDATES]]
        return boxes[best], rows[best, 4]
