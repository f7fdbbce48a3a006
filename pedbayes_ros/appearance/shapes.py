"""Puts the ISM to work on single people, within a budget, since one region costs as much as the rest of the tracker."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.ism.codebook import Matches
from pedbayes_ros.ism.features import BODY_PX, Region
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.ism.instance import InstanceModel

SAVED_S = 0.4  # how much unused budget is kept
MOST_A_FRAME = 4
SEARCH_SIZE, SEARCH_REACH_PX = (80, 120), 32
OUTLINE_CELL_PX = 2


class Shapes:
    """The budget is in regions a second of the stream, so results do not depend on the machine's speed."""

    def __init__(self, general: GeneralModel, regions_per_s: float) -> None:
        self._general, self._regions_per_s = general, regions_per_s
        self._matches: dict[Region, Matches] = {}
        self.reset()

    def reset(self) -> None:
        self._budget = 0.0

    def start(self, frame: Frame, elapsed_s: float) -> None:
        self._frame, self._matches = frame, {}
        self._budget = min(self._budget + elapsed_s * self._regions_per_s, max(SAVED_S * self._regions_per_s, 1))

    def affords(self, box: Array, spare: float = 0.0) -> bool:
        """Whether there is budget for the region around `box`, with that share of the savings left for urgent work."""
        enough = self._budget >= 1 + spare * max(SAVED_S * self._regions_per_s - 1, 0)
        return Region.around(box) in self._matches or (
            enough and len(self._matches) < max(MOST_A_FRAME, self._budget / 4)
        )

    def learn(self, model: InstanceModel, box: Array) -> None:
        region = Region.around(box)
        model.learn(self._general, self._match(region), region.body)

    def log_ratio(self, model: InstanceModel, box: Array) -> float:
        region = Region.around(box)
        return model.log_ratio(self._match(region), region.body)

    def search(self, model: InstanceModel, box: Array) -> tuple[Array, float]:
        """Where near `box` the model's votes gather, and the log ratio there."""
        region = Region.around(box, SEARCH_SIZE)
        matches = self._match(region, reach_px=SEARCH_REACH_PX)
        x, y, height = at = model.find(matches, region.body, region.size)
        return around(region.to_frame(np.array([[x, y]])), box[None, 2:] * height / BODY_PX)[0], model.log_ratio(
            matches, at
        )

    def outline(self, picture: Pyramid, box: Array) -> Array | None:
        """The polygon around the general model's top-down segmentation. It is for pictures, and uses no budget."""
        region = Region.around(box)
        matches = self._general.match(region.cut(picture))
        hypothesis = self._general.hypothesis(matches, region.body)
        found = self._general.segment(hypothesis, matches, OUTLINE_CELL_PX, region.size)
        contours = cv2.findContours((found.figure > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        if not contours:
            return None
        corner = found.window[1].start + 0.5, found.window[0].start + 0.5
        return region.to_frame((max(contours, key=cv2.contourArea)[:, 0] + corner) * OUTLINE_CELL_PX)

    def _match(self, region: Region, **options: int) -> Matches:
        if region not in self._matches:
            self._matches[region] = self._general.match(region.cut(self._frame.grey_pyramid), **options)
            self._budget -= 1
        return self._matches[region]
