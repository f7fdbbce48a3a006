"""The second stage: refines each candidate's head and feet rows, and links it to the frame before."""

import cv2
import numpy as np

from pedbayes_ros.background.mixture import foreground_shares
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around, centres, cut_by_border, rows_of, with_rows
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.model import Model, Part
from pedbayes_ros.detection.upright.look import Sight
from pedbayes_ros.localisation.chains import Links, link
from pedbayes_ros.localisation.gaussian import Gaussian, fuse, observation
from pedbayes_ros.localisation.interest_points import interest_point_rows

# How far a carried row strays, as a share of the height: in any step, and in the square root of a second.
STEP_DRIFT, DRIFT = 0.004, 0.04
CUT_ROW_SPREAD = 0.08  # of a row beyond the border, as a share of the height
LOOK_SIGMA = 0.025  # what the look states for a typical row
WIDTH_MEMORY_S = 0.15


class Localiser:
    def __init__(self, model: Model, first_chain: int = 1) -> None:
        self._model, self._next_chain = model, first_chain
        self._errors: dict[str, Part] = {}
        self.reset()

    def reset(self) -> None:
        self._previous: Detections | None = None
        self._grey: Array | None = None
        self._variance = np.zeros((0, 2))

    def update(self, image: Array, candidates: Detections, foreground: Array | None = None) -> Detections:
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        if not len(candidates):
            localised, self._variance = candidates, np.zeros((0, 2))
        elif self._model.recipe == "paper":
            localised = self._as_printed(candidates, grey)
        else:
            localised = self._through_time(candidates, grey)
        cut = cut_by_border(localised.boxes, candidates.scene.view.size)
        self._previous, self._grey = localised.replace(truncated=cut.any(axis=1)), grey
        if foreground is None:
            return self._previous
        return self._previous.with_cues(foreground=foreground_shares(foreground, localised.boxes, image.shape[1]))

    def _learnt(self, candidates: Detections) -> Part:
        name = self._model.network_name(candidates.scene.detector)
        if name not in self._errors:
            self._errors[name] = self._model.part(f"{name}/rows")
        return self._errors[name]

    def _as_printed(self, candidates: Detections, grey: Array) -> Detections:
        boxes, errors = candidates.boxes, self._learnt(candidates)
        by_flow = observation(interest_point_rows(boxes, self._grey, grey), boxes[:, 3], errors["flow"])
        rows = fuse(observation(rows_of(boxes), boxes[:, 3], errors["detector"]), by_flow)
        return candidates.replace(boxes=with_rows(boxes, rows.mean), row_sigma_px=np.sqrt(rows.variance))

    def _through_time(self, candidates: Detections, grey: Array) -> Detections:
        """The same fusion, of better observations: the detector's rows, the look's, and the last frame's."""
        boxes, rows = observe(candidates, self._learnt(candidates))
        scene, count, previous = candidates.scene, len(candidates), self._previous
        chain = self._next_chain + np.arange(count)
        self._next_chain += count
        self._variance, earlier_variance = rows.variance.copy(), self._variance
        if previous is not None and self._grey is not None:
            elapsed_s = max(scene.time_s - previous.scene.time_s, 1e-3)
            links = link(boxes, scene, grey, previous.boxes, previous.scene, self._grey)
            old = links.predecessor >= 0
            source = links.predecessor[old]
            carried = _carried(previous.boxes[source], earlier_variance[source], links, old, elapsed_s)
            # A row that jumps is believed: the link may be wrong, or the person may have come out from cover.
            jump = (carried.mean - rows.mean[old]) ** 2
            carried = Gaussian(carried.mean, carried.variance + np.maximum(jump / 4 - rows.variance[old], 0))
            fused = fuse(Gaussian(rows.mean[old], rows.variance[old]), carried)
            rows.mean[old], self._variance[old], chain[old] = fused.mean, fused.variance, previous.chain[source]
            widths = boxes[:, 2:].copy()
            widths[old, 0] += np.exp(-elapsed_s / WIDTH_MEMORY_S) * (previous.boxes[source, 2] - widths[old, 0])
            boxes = around(centres(boxes), widths)
        # Errors last from frame to frame, so the stated sigma stays that of one frame's observations.
        return candidates.replace(boxes=with_rows(boxes, rows.mean), row_sigma_px=np.sqrt(rows.variance), chain=chain)


def observe(candidates: Detections, errors: Part) -> tuple[Array, Gaussian]:
    """This frame's own estimate of each box and its rows. A row on the border is no observation of the body."""
    sight, size = Sight.from_cues(candidates.cues), candidates.scene.view.size
    own, detected = candidates.boxes, candidates.cues["detected"][:, None] > 0
    own_rows = np.where(detected & ~cut_by_border(own, size)[:, 1::2], rows_of(own), np.nan)
    by_look = observation(rows_of(sight.boxes), sight.boxes[:, 3], errors["look"], sight.row_sigma / LOOK_SIGMA)
    rows = fuse(observation(own_rows, own[:, 3], errors["detector"]), by_look)
    beyond = cut_by_border(sight.boxes, size)[:, 1::2]
    rows = Gaussian(rows.mean, np.maximum(rows.variance, beyond * (CUT_ROW_SPREAD * sight.boxes[:, 3:]) ** 2))
    share = errors["detector_share"] * detected[:, 0]
    column = share * centres(own)[:, 0] + (1 - share) * centres(sight.boxes)[:, 0]
    height = np.maximum(rows.mean[:, 1] - rows.mean[:, 0], 1)
    width = errors["width"] @ (height, sight.boxes[:, 2], own[:, 2])
    return np.column_stack([column - width / 2, rows.mean[:, 0], width, height]), rows


def _carried(boxes: Array, variance: Array, links: Links, old: Array, elapsed_s: float) -> Gaussian:
    drift = (STEP_DRIFT**2 + DRIFT**2 * elapsed_s) * boxes[:, 3:] ** 2
    return Gaussian(rows_of(boxes) + links.flow[old, 1:], variance + drift)
