"""Klinger et al., Sec. 2.2: HOG's rows, fused with those of moving interest points."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import rows_of, with_rows
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.model import Part
from pedbayes_ros.localisation.gaussian import fuse, observation
from pedbayes_ros.localisation.interest_points import interest_point_rows
from pedbayes_ros.localisation.localiser import Localiser


class PrintedLocaliser(Localiser):
    def __init__(self, errors: Part) -> None:
        self._errors = errors

    def _refined(self, candidates: Detections, grey: Array) -> Detections:
        boxes = candidates.boxes
        by_hog = observation(rows_of(boxes), boxes[:, 3], self._errors["detector"])
        by_flow = observation(interest_point_rows(boxes, self._grey, grey), boxes[:, 3], self._errors["flow"])
        rows = fuse(by_hog, by_flow)
        return candidates.replace(boxes=with_rows(boxes, rows.mean), row_sigma_px=np.sqrt(rows.variance))
