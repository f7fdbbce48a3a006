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
        self._outlines: dict[int, Array] = {}  # in shares of each box, the stalest first

    def polygons(self, frame: Frame, tracked: Detections) -> dict[int, Array]:
        """By id, for those who are seen and whole. One is renewed in a frame, and the others move with their boxes."""
        seen = tracked[(tracked.seconds_since_seen == 0) & ~tracked.truncated & (tracked.id > 0)]
        boxes = dict(zip(seen.id.tolist(), seen.boxes, strict=True))
        self._outlines = {person: outline for person, outline in self._outlines.items() if person in boxes}
        for person in [*(boxes.keys() - self._outlines), *self._outlines][:1]:
            self._outlines.pop(person, None)
            box = boxes[person]
            self._outlines[person] = (self._polygon(frame.grey_pyramid, box) - box[:2]) / box[2:]
        return {person: boxes[person][:2] + boxes[person][2:] * own for person, own in self._outlines.items()}

    def _polygon(self, picture: Pyramid, box: Array) -> Array:
        region = Region.around(box)
        matches = self._general.match(region.cut(picture))
        hypothesis = self._general.hypothesis(matches, region.body)
        found = self._general.segment(hypothesis, matches, CELL_PX, region.size)
        contours = cv2.findContours((found.figure > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        if not contours:
            return np.zeros((0, 2))
        corner = found.window[1].start + 0.5, found.window[0].start + 0.5
        return region.to_frame((max(contours, key=cv2.contourArea)[:, 0] + corner) * CELL_PX)
