"""From what is visible of each person to their whole body. No later stage guesses any of this again."""

import numpy as np
from scipy.special import expit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border, rows_of, with_rows
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.scene.body import STANDING_ASPECT

STATURE_OVER_SIDE = 2.06  # of somebody who sits, crouches or lies: their height over the root of their box's area
EVEN_ASPECT, ASPECT_SOFTNESS = 1.5, 0.15  # the height over the width of a box that is as likely upright as not
LYING_ASPECT = 0.8  # and of one that is not upright, and as likely lies as sits
# Standard deviations of a row, as shares of the height.
BARE_SIGMA, GUESSED_SIGMA = 0.04, 0.2


def with_stance(visible: Detections, upright: Array, on_ground: Array, beyond: Array, sigmas: Array) -> Detections:
    """`beyond` (N, 2) is how far head and feet lie outside the visible box if the body stands, and `sigmas` are their
    standard deviations; both in that box's heights."""
    width, height = visible.boxes[:, 2:].T
    lying = (1 - upright) * expit((LYING_ASPECT - height / width) / ASPECT_SOFTNESS)
    beyond = (1 - lying[:, None]) * beyond  # the network has learnt nothing of the rows of somebody who lies
    boxes = with_rows(visible.boxes, rows_of(visible.boxes) + (-1, 1) * (upright * height)[:, None] * beyond)
    standing = np.maximum(1 + beyond.sum(axis=1), 0.5) * height
    by_area = STATURE_OVER_SIDE * np.sqrt(width * standing)
    stature = upright * standing + (1 - upright) * np.maximum(by_area, standing)

    row_sigma_px = (lying[:, None] * BARE_SIGMA + (1 - lying[:, None]) * sigmas) * height[:, None]
    row_sigma_px[:, 1] = np.hypot(row_sigma_px[:, 1], (1 - upright) * (1 - on_ground) * GUESSED_SIGMA * height)
    whole = visible.replace(boxes=boxes, row_sigma_px=row_sigma_px)
    return whole.with_cues(upright=upright, lying=lying, on_ground=on_ground, stature=stature / boxes[:, 3])


def from_bare_boxes(bare: Detections) -> Detections:
    """As far as a box's shape tells. A body that the border cuts goes on as far as its width suggests."""
    aspect = bare.boxes[:, 3] / bare.boxes[:, 2]
    is_cut = cut_by_border(bare.boxes, bare.scene.view.size)[:, 1::2]
    cuts = is_cut.sum(axis=1)
    upright = np.where(cuts, 1, expit((aspect - EVEN_ASPECT) / ASPECT_SOFTNESS))
    beyond = is_cut * (np.maximum(STANDING_ASPECT / aspect - 1, 0) / np.maximum(cuts, 1))[:, None]
    sigmas = np.hypot(BARE_SIGMA, is_cut * GUESSED_SIGMA * (1 + beyond))
    whole = with_stance(bare, upright, 1.0 - is_cut[:, 1], beyond, sigmas)
    return whole.with_cues(lying=np.where(cuts, np.nan, whole.cues.lying))
