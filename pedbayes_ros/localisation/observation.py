"""What one frame shows of each candidate's whole body. A row on the border is no observation of it."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import centres, cut_by_border, rows_of, with_rows
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.model import Part
from pedbayes_ros.localisation.gaussian import fuse, observation
from pedbayes_ros.scene.body import STANDING_ASPECT

# Standard deviations of a row, as shares of the height.
LOOK_SIGMA = 0.025  # what the second look states for a typical row
VISIBLE_SIGMA = 0.03  # the edge of a box that the second look has not refined
CUT_SIGMA = 0.08  # beyond the border, by the second look
GUESSED_SIGMA = 0.3  # hidden, or beyond the border by the body's width alone
BORDER_SHARE = 0.06  # of the height
MOST_UNSEEN = 3.0  # how many times what is in view may lie beyond the border


def observe(candidates: Detections, errors: Part) -> Detections:
    """The candidates with this frame's own estimate of their boxes and of their rows' sigmas."""
    boxes, sigma_px = _from_visible_part(candidates)
    looked_at = np.isfinite(candidates.cues.look)
    boxes[looked_at], sigma_px[looked_at] = _with_second_look(candidates[looked_at], errors)

    # The look finds a standing body's rows, even hidden ones. But near the border it takes a trunk for a whole body.
    stated = np.column_stack([candidates.cues.head, candidates.cues.on_ground])
    top, bottom = rows_of(boxes).T
    margins_px = np.column_stack([top, candidates.scene.view.size[1] - bottom])
    is_clear = margins_px > BORDER_SHARE * boxes[:, 3:]
    head, on_ground = np.where(looked_at[:, None] & (is_clear | np.isnan(stated)), 1, stated).T
    return candidates.replace(boxes=boxes, row_sigma_px=sigma_px).with_cues(head=head, on_ground=on_ground)


def _with_second_look(candidates: Detections, errors: Part) -> tuple[Array, Array]:
    """Fuses the detector's rows with the second look's."""
    cues, size = candidates.cues, candidates.scene.view.size
    own, look = candidates.boxes, cues.look_box
    is_detected = cues.is_carried != 1
    own_rows = np.where(is_detected[:, None] & ~cut_by_border(own, size)[:, 1::2], rows_of(own), np.nan)
    by_detector = observation(own_rows, own[:, 3], errors["detector"])
    by_look = observation(rows_of(look), look[:, 3], errors["look"], cues.look_row_sigma / LOOK_SIGMA)
    rows = fuse(by_detector, by_look)
    least_sigma_px = np.where(cut_by_border(look, size)[:, 1::2], CUT_SIGMA * look[:, 3:], 0)
    sigma_px = np.maximum(np.sqrt(rows.variance), least_sigma_px)

    share = np.where(is_detected, errors["detector_share"], 0)
    column = share * centres(own)[:, 0] + (1 - share) * centres(look)[:, 0]
    height = np.maximum(rows.mean[:, 1] - rows.mean[:, 0], 1)
    width = errors["width"] @ (height, look[:, 2], own[:, 2])
    return np.column_stack([column - width / 2, rows.mean[:, 0], width, height]), sigma_px


def _from_visible_part(candidates: Detections) -> tuple[Array, Array]:
    """Boxes, and their rows' sigmas. A cut one grows as its width suggests."""
    boxes, cues = candidates.boxes, candidates.cues
    is_cut = cut_by_border(boxes, candidates.scene.view.size)[:, 1::2]
    unseen_px = np.clip(STANDING_ASPECT * boxes[:, 2] - boxes[:, 3], 0, MOST_UNSEEN * boxes[:, 3])
    shares = is_cut / np.maximum(is_cut.sum(axis=1, keepdims=True), 1)
    whole = with_rows(boxes, rows_of(boxes) + (-1, 1) * shares * unseen_px[:, None])

    is_guessed = is_cut.copy()
    is_guessed[:, 1] |= cues.on_ground < 0.5
    sigma_px = np.where(is_guessed, GUESSED_SIGMA, VISIBLE_SIGMA) * whole[:, 3:]
    return whole, sigma_px
