"""What the benchmarks derive from a sequence's labels."""

import numpy as np

from pedbayes_ros.core.boxes import rows_of
from pedbayes_ros.datasets.sequence import BOX, ID, VISIBILITY, rows_by_frame

GRID = (np.arange(20) + 0.5) / 20


def visibility(labels):
    """MOT16's own column; elsewhere the share of each box that no box with lower feet covers."""
    if labels.has_classes:
        return labels.rows[:, VISIBILITY]
    visible = np.ones(len(labels.rows))
    for rows in rows_by_frame(labels.rows).values():
        boxes = labels.rows[rows, BOX]
        for row, box in zip(rows, boxes, strict=True):
            nearer = boxes[rows_of(boxes)[:, 1] > box[1] + box[3]]
            along = box[:2, None] + box[2:, None] * GRID
            inside = (along >= nearer[:, :2, None]) & (along <= (nearer[:, :2] + nearer[:, 2:])[..., None])
            visible[row] = 1 - (inside[:, 0, :, None] & inside[:, 1, None]).any(axis=0).mean()
    return visible


def frames_seen(labels):
    """The number of frames of each id, the longest-seen first."""
    ids, counts = np.unique(labels.rows[labels.is_person, ID].astype(int), return_counts=True)
    return {int(ids[i]): int(counts[i]) for i in np.argsort(-counts, kind="stable")}
