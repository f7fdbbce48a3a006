"""People cut by the top border, as before a low robot: each one's frames, without all above 30% down their true box."""

import dataclasses

import numpy as np

from benchmarks.labels import frames_seen
from pedbayes_ros.datasets.sequence import BOX, FRAME, ID
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.evaluation.matching import MIN_IOU, TINY_PX, to_find
from pedbayes_ros.geometry.boxes import clip, iou
from pedbayes_ros.pipeline import Pipeline

PEOPLE, CUT = 40, 0.3


def longest_seen(sequences):
    seen = [
        (count, name, person) for name, s in sequences.items() for person, count in frames_seen(read_labels(s)).items()
    ]
    return [(name, person) for _, name, person in sorted(seen, reverse=True)[:PEOPLE]]


def replay(sequence, person, model, uncropped, most_frames=None):
    """Frames, hits when cropped, hits in `uncropped` (a run's `validated`), and false positives when cropped.

    The line follows the person. So that the picture keeps its size, and the pipeline its state, it slides up until the
    line is its top border; the rows that then lack at the bottom repeat the last one.
    """
    labels, pipeline, counts = read_labels(sequence), Pipeline(model), np.zeros(4, int)
    own = labels.rows[(labels.rows[:, ID] == person) & labels.is_person][:most_frames]
    wanted = set(labels.rows[(labels.rows[:, ID] == person) & to_find(labels), FRAME].tolist())
    boxes = dict(zip(own[:, FRAME].tolist(), own[:, BOX], strict=True))
    for shot in (shot for shot in sequence.shots() if shot.number in boxes):
        image, box = shot.read(), boxes[shot.number]
        size, line = image.shape[1::-1], int(np.clip(round(box[1] + CUT * box[3]), 0, len(image) - 1))
        slid = np.pad(image[line:], ((0, line), (0, 0), (0, 0)), "edge")
        info = shot.info and dataclasses.replace(shot.info, k=tuple(np.subtract(shot.info.k, line * np.eye(9)[5])))
        validated = pipeline.update(pipeline.admission.update(slid, shot.stamp_ns, info)).validated
        found = clip(validated.scene.view.boxes_in_source(validated.boxes), (size[0], size[1] - line))
        everybody = labels.rows[labels.rows[:, FRAME] == shot.number, BOX]
        cut_own, cut_all = (clip(b - (0, line, 0, 0), (size[0], size[1] - line)) for b in (box[None], everybody))
        if shot.number in wanted:
            whole = uncropped.found[shot.number]
            counts += (
                1,
                (iou(found, cut_own) >= MIN_IOU).any(),
                (iou(whole.scene.view.boxes_in_source(whole.boxes), clip(box[None], size)) >= MIN_IOU).any(),
                ((iou(found, cut_all).max(axis=1) < MIN_IOU) & (found[:, 3] >= (1 - CUT) * TINY_PX)).sum(),
            )
    return counts
