"""Boxes that another program has found."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import share_in_picture
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.detection.proposers import Believed
from pedbayes_ros.detection.settings import MAX_CANDIDATES, DetectorSettings

MAX_OUTSIDE_DETECTIONS = 10_000
NORMALISED = "the boxes lie between 0 and 1, so they are no pixels: set external_width and external_height to 1"


class ExternalDetector(Believed):
    def __init__(self, settings: DetectorSettings) -> None:
        super().__init__()
        self._settings = settings

    def boxes(self, frame: Frame, outside: Array | None) -> tuple[Array, Array]:
        """The best of the boxes that are numbers, of a body's size, and at least partly in the picture."""
        if outside is None:
            raise InputError("the external detector needs detections: give --detections FILE")
        if len(outside) > MAX_OUTSIDE_DETECTIONS:
            raise InputError(f"a frame has {len(outside)} detections, over the limit of {MAX_OUTSIDE_DETECTIONS}")
        view, rows = frame.scene.view, outside[np.isfinite(outside).all(axis=1)]
        boxes, scores = self._in_source(rows[:, :4], view.source_size), rows[:, 4]
        is_box = (boxes[:, 2:] > 0).all(axis=1) & (np.abs(boxes) < 1e6).all(axis=1)
        if is_box.any() and np.abs(boxes[is_box]).max() < 2:
            raise InputError(NORMALISED)
        boxes, scores = view.boxes_to_frame(boxes[is_box]), scores[is_box]

        inside = share_in_picture(boxes, view.size)
        usable = np.flatnonzero((inside > 0.02) & (boxes[:, 2:] >= 2).all(axis=1))
        self.is_lost = len(outside) > 0 and not len(usable)
        best = usable[np.argsort(-scores[usable], kind="stable")[:MAX_CANDIDATES]]
        return boxes[best], scores[best]

    def _in_source(self, boxes: Array, source_size: tuple[int, int]) -> Array:
        """Undoes the way in which the camera's image was fitted into the other detector's picture."""
        settings = self._settings
        corners, sizes = boxes[:, :2], boxes[:, 2:]
        if settings.external_corners:
            sizes = sizes - corners
        own_size = np.array([settings.external_width or source_size[0], settings.external_height or source_size[1]])
        zoom = own_size / source_size
        if settings.external_fit != "stretched":
            zoom[:] = zoom.max() if settings.external_fit == "cropped" else zoom.min()
        margin = 0 if settings.external_fit == "padded" else (own_size - zoom * source_size) / 2
        return np.hstack([(corners - margin) / zoom, sizes / zoom])
