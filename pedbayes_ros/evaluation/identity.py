"""HOTA, MOTA, IDF1 and id switches, by TrackEval under MOTChallenge's protocol."""

import contextlib
import importlib.util
import io

import numpy as np
from scipy.optimize import linear_sum_assignment

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import iou
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.sequence import BOX, CLASS, FRAME, ID, Labels, rows_by_frame
from pedbayes_ros.evaluation.matching import MIN_IOU

LOOKALIKES = (2, 7, 8, 12)  # MOT16's classes that are neither right nor wrong to report


def can_score_ids() -> bool:
    return importlib.util.find_spec("trackeval") is not None


def identity_figures(labels: Labels, result: Array, frames: list[int]) -> dict[str, float]:
    """Empty where TrackEval is not installed."""
    if not can_score_ids():
        return {}
    with contextlib.redirect_stdout(io.StringIO()):
        from trackeval import metrics
    if len({(frame, person) for frame, person in result[:, [FRAME, ID]].tolist()}) < len(result):
        raise InputError("the result gives one id to two rows of a frame")
    pairs = _pairs_of_frames(labels, result, frames)
    data: dict[str, object] = {"num_timesteps": len(frames)}
    data["similarity_scores"] = [iou(people[:, BOX], rows[:, BOX]) for people, rows in pairs]
    for side, tables in zip(("gt", "tracker"), zip(*pairs, strict=True), strict=True):
        ids, dense = np.unique(np.concatenate([table[:, ID] for table in tables]), return_inverse=True)
        data[f"{side}_ids"] = np.split(dense, np.cumsum([len(table) for table in tables])[:-1])
        data[f"num_{side}_ids"], data[f"num_{side}_dets"] = len(ids), len(dense)
    clear, identity = (kind({"PRINT_CONFIG": False}).eval_sequence(data) for kind in (metrics.CLEAR, metrics.Identity))
    hota = metrics.HOTA().eval_sequence(data)["HOTA"].mean()
    return {
        "hota": 100 * hota,
        "mota": 100 * clear["MOTA"],
        "idf1": 100 * identity["IDF1"],
        "id_switches": clear["IDSW"],
    }


def _pairs_of_frames(labels: Labels, result: Array, frames: list[int]) -> list[tuple[Array, Array]]:
    labelled, found, is_person = rows_by_frame(labels.rows), rows_by_frame(result), labels.is_person
    pairs, none = [], np.zeros(0, int)
    for frame in frames:
        here, rows = labelled.get(frame, none), result[found.get(frame, none)]
        if labels.has_classes:
            overlaps = iou(labels.rows[here, BOX], rows[:, BOX])
            i, j = linear_sum_assignment(overlaps * (overlaps >= MIN_IOU), maximize=True)
            rows = np.delete(rows, j[(overlaps[i, j] >= MIN_IOU) & np.isin(labels.rows[here[i], CLASS], LOOKALIKES)], 0)
        pairs.append((labels.rows[here[is_person[here]]], rows))
    return pairs
