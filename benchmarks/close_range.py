"""People cut by the top border, as before a low robot: each one's frames, without all above 30% down their true box."""

import numpy as np

from benchmarks.labels import frames_seen
from pedbayes_ros.core.boxes import clip, iou
from pedbayes_ros.datasets.sequence import BOX, FRAME, ID
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.evaluation.matching import MIN_IOU, TINY_PX, to_find
from pedbayes_ros.pipeline import Pipeline

PEOPLE, CUT = 40, 0.3


def longest_seen(sequences):
    seen = [
        (count, name, person) for name, s in sequences.items() for person, count in frames_seen(read_labels(s)).items()
    ]
    return [(name, person) for _, name, person in sorted(seen, reverse=True)[:PEOPLE]]


def replay(sequence, person, model, uncropped, sliding):
    """Frames, hits when cropped, hits in `uncropped` (a run's `validated`), and false positives when cropped.

    The line follows the person, so the picture changes size and the pipeline starts afresh in most frames. With
    `sliding` it keeps its size, as a real camera's does: the rows that then lack at the bottom repeat the last one.
    """
    labels, pipeline, counts = read_labels(sequence), Pipeline(model, {"ism_regions_per_s": 0}), np.zeros(4, int)
    own = labels.rows[(labels.rows[:, ID] == person) & to_find(labels)]
    boxes = dict(zip(own[:, FRAME].tolist(), own[:, BOX], strict=True))
    for shot in (shot for shot in sequence.shots() if shot.number in boxes):
        image, box, whole = shot.read(), boxes[shot.number], uncropped.found[shot.number]
        size, line = image.shape[1::-1], int(np.clip(round(box[1] + CUT * box[3]), 0, len(image) - 1))
        cropped = np.pad(image[line:], ((0, line * sliding), (0, 0), (0, 0)), "edge")
        validated = pipeline.update(pipeline.admission.update(cropped, shot.stamp_ns, None)).validated
        left_over = size[0], size[1] - line
        found = clip(validated.scene.view.boxes_in_source(validated.boxes), left_over)
        everybody = labels.rows[labels.rows[:, FRAME] == shot.number, BOX]
        cut_own, cut_all = (clip(true - (0, line, 0, 0), left_over) for true in (box[None], everybody))
        counts += (
            1,
            (iou(found, cut_own) >= MIN_IOU).any(),
            (iou(whole.scene.view.boxes_in_source(whole.boxes), clip(box[None], size)) >= MIN_IOU).any(),
            ((iou(found, cut_all).max(axis=1) < MIN_IOU) & (found[:, 3] >= (1 - CUT) * TINY_PX)).sum(),
        )
    return counts


def report_close_range(held_out, uncropped, report):
    rows = []
    for title, sliding in (("cut away", False), ("slid out of a picture of constant size", True)):
        frames, hits, whole_hits, false = sum(
            replay(held_out.sequences[name], person, held_out.model(name), uncropped[name], sliding)
            for name, person in longest_seen(held_out.sequences)
        )
        rows.append(
            [title, 100 * hits / frames, 100 * whole_hits / frames, 100 * hits / whole_hits, f"{false / frames:.2f}"]
        )
    report.table("Close range", ["The top 30% is", "Recall", "Uncropped", "Share, %", "False positives a frame"], rows)
