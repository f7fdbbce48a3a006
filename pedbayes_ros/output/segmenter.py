"""The general ISM's top-down segmentation of each person, for pictures."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model import Model
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.ism.features import Region
from pedbayes_ros.ism.general import THINNING, GeneralModel

CELL_PX = 2


class Segmenter:
    def __init__(self, model: Model) -> None:
        self._general = GeneralModel(model.part("ism"), thinning=THINNING)

    def polygons(self, frame: Frame, tracked: Detections) -> dict[int, Array]:
        """By id, for those who are seen and whole."""
        seen = tracked[(tracked.seconds_since_seen == 0) & ~tracked.truncated]
        found = {
            id_: self._polygon(frame.grey_pyramid, box) for id_, box in zip(seen.id.tolist(), seen.boxes, strict=True)
        }
        return {id_: polygon for id_, polygon in found.items() if polygon is not None}

    def _polygon(self, picture: Pyramid, box: Array) -> Array | None:
        region = Region.around(box)
        matches = self._general.match(region.cut(picture))
        hypothesis = self._general.hypothesis(matches, region.body)
        found = self._general.segment(hypothesis, matches, CELL_PX, region.size)
        contours = cv2.findContours((found.figure > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        if not contours:
            return None
        corner = found.window[1].start + 0.5, found.window[0].start + 0.5
        return region.to_frame((max(contours, key=cv2.contourArea)[:, 0] + corner) * CELL_PX)
