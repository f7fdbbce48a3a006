"""What each cell of the near network should say of one picture."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core import boxes
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.detection.near.coding import CELL_PX
from pedbayes_ros.training.near.examples import Example

CELL_SHARE, MOST_CELLS = 0.35, 12  # of the cells on a person, that learn to report them
FOUND_IOU = 0.45
IN_CROWD_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class Targets:
    """A row for each cell."""

    score: Array
    is_chosen: Array  # to report a person
    box: Array
    box_weight: Array
    posture: Array


def assign(example: Example, predicted: Array, scores: Array, centres: Array) -> Targets:
    """Every cell on a person learns their box. Those whose box and score are best learn to score its overlap.

    Another cell that finds them may score up to the square of that. Were it held to 0, the many cells of a near person
    would keep each other's scores down. In a crowd, any score is right.
    """
    in_crowd = boxes.intersection(predicted, example.crowds).max(axis=1, initial=0) > IN_CROWD_SHARE * boxes.area(
        predicted
    )
    score, count = np.where(in_crowd, scores, 0), len(centres)
    if not len(example.boxes):
        return Targets(score, np.zeros(count, bool), predicted, np.zeros(count), np.full((count, 2), np.nan))

    half_sizes = np.maximum(example.boxes[:, None, 2:], CELL_PX) / 2
    offsets = np.abs(centres - boxes.centres(example.boxes)[:, None]) / half_sizes
    centrality = np.exp(-1.5 * (offsets**2).sum(axis=2)) * (offsets <= 1).all(axis=2)
    overlaps = boxes.iou(example.boxes, predicted)
    fits = (overlaps + 0.01) ** 3 * np.sqrt(scores) * centrality
    owner, cells = fits.argmax(axis=0), np.arange(count)

    is_chosen, box_weight = np.zeros(count, bool), np.zeros(count)
    for person, fit in enumerate(fits):
        own = np.flatnonzero((owner == person) & (fit > 0))
        chosen = own[np.argsort(-fit[own])[: min(int(CELL_SHARE * np.count_nonzero(fit)) + 1, MOST_CELLS)]]
        is_chosen[chosen] = True
        box_weight[own] = len(chosen) * centrality[person, own] / centrality[person, own].sum()

    best = overlaps.max(axis=0)
    score = np.maximum(score, np.minimum(scores, best**2) * (best > FOUND_IOU))
    score = np.where(is_chosen, overlaps[owner, cells], score)
    return Targets(score, is_chosen, example.boxes[owner], box_weight, example.postures[owner])
