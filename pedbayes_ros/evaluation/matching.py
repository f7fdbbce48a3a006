"""Which results are people, which are false, and which count neither way."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import iou
from pedbayes_ros.datasets.sequence import BOX, CONFIDENCE, FRAME, HEIGHT, VISIBILITY, Labels, rows_by_frame

MIN_HEIGHT_PX = 48
TINY_PX = 0.8 * MIN_HEIGHT_PX
MIN_IOU = 0.5
FALSE, NEITHER = -1, -2


@dataclass(frozen=True, eq=False)
class Matching:
    truth: Array  # for each result row, its row of the labels, or FALSE, or NEITHER
    people: int
    frames: int

    @property
    def hits(self) -> Array:
        return self.truth >= 0

    @property
    def counted(self) -> Array:
        return self.truth != NEITHER


def to_find(labels: Labels) -> Array:
    """The labelled people who are at least 48 px tall and, where the labels say, half visible."""
    wanted = labels.is_person & (labels.rows[:, HEIGHT] >= MIN_HEIGHT_PX)
    return wanted & (labels.rows[:, VISIBILITY] >= 0.5) if labels.has_classes else wanted


def match(labels: Labels, result: Array, frames: Iterable[int], wanted: Array | None = None) -> Matching:
    """Results claim people in order of confidence. One that is tiny, or on somebody not wanted, counts neither way."""
    wanted = to_find(labels) if wanted is None else wanted
    frames = [frame for frame in frames if labels.covers(frame)]
    labelled, found, none = rows_by_frame(labels.rows), rows_by_frame(result), np.zeros(0, int)
    truth = np.full(len(result), NEITHER)
    for frame in frames:
        people, rows = labelled.get(frame, none), found.get(frame, none)
        rows = rows[np.argsort(-result[rows, CONFIDENCE], kind="stable")]
        overlaps = iou(result[rows, BOX], labels.rows[people, BOX])
        excused = (overlaps[:, ~wanted[people]] >= MIN_IOU).any(axis=1) | (result[rows, HEIGHT] < TINY_PX)
        truth[rows[~excused]] = FALSE
        overlaps *= wanted[people]
        for i in np.flatnonzero((overlaps >= MIN_IOU).any(axis=1)):
            best = overlaps[i].argmax()
            if overlaps[i, best] >= MIN_IOU:
                truth[rows[i]] = people[best]
                overlaps[:, best] = 0
    return Matching(truth, int(wanted[np.isin(labels.rows[:, FRAME], frames)].sum()), len(frames))
