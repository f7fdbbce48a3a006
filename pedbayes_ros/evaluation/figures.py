"""The figures of a result: recognition, calibration, rows, position and identity."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import rows_of
from pedbayes_ros.datasets.sequence import BOX, CONFIDENCE, FRAME, ID, XYZ, Labels
from pedbayes_ros.evaluation.identity import identity_figures
from pedbayes_ros.evaluation.matching import Matching, match
from pedbayes_ros.localisation.gaussian import STANDARD_HEIGHT_PX


def evaluate(labels: Labels, result: Array, frames: list[int]) -> dict[str, float]:
    """Every figure that the labels and the result's columns allow."""
    matching = match(labels, result, frames)
    figures = recognition(matching)
    if are_probabilities(result[:, CONFIDENCE]):
        figures |= calibration(result[matching.counted, CONFIDENCE], matching.hits[matching.counted])
    found, true = result[matching.hits], labels.rows[matching.truth[matching.hits]]
    if len(found):
        for name, errors in zip(("head", "feet"), row_errors(found[:, BOX], true[:, BOX]).T, strict=True):
            figures[f"{name}_bias_px"], figures[f"{name}_sigma_px"] = central_gaussian(errors)
        if labels.positions is not None and result.shape[1] == 10 and (result[:, XYZ] != -1).any():
            figures |= position_figures(found[:, XYZ], true_positions(true, labels.positions))
    if (result[:, ID] > 0).any() and (labels.rows[:, ID] > 0).any():
        figures |= identity_figures(labels, result, [frame for frame in frames if labels.covers(frame)])
    return {name: round(float(value), 3) for name, value in figures.items()}


def are_probabilities(scores: Array) -> bool:
    return bool(((scores >= 0) & (scores <= 1)).all())


def recognition(matching: Matching) -> dict[str, float]:
    hits, false = matching.hits.sum(), (matching.counted & ~matching.hits).sum()
    return {
        "q": 100 * hits / max(matching.people + false, 1),
        "recall": 100 * hits / max(matching.people, 1),
        "fppi": false / max(matching.frames, 1),
    }


def recall_curve(confidence: Array, matching: Matching) -> tuple[Array, Array]:
    """The numbers of hits and of false positives, as the threshold on confidence falls."""
    hits = matching.hits[matching.counted][np.argsort(-confidence[matching.counted], kind="stable")]
    return np.cumsum(hits), np.cumsum(~hits)


def best_q(confidence: Array, matching: Matching) -> float:
    """Q at the threshold that suits these very labels best."""
    hits, false = recall_curve(confidence, matching)
    return float(100 * (hits / np.maximum(matching.people + false, 1)).max(initial=0))


def calibration(probability: Array, is_person: Array) -> dict[str, float]:
    """The gap between stated and true rates, in ten bins without the lowest, where hopeless candidates abound."""
    error, tenth = probability - is_person, np.clip(np.trunc(probability * 10), 0, 9)
    gaps = sum(abs(error[tenth == n].sum()) for n in range(1, 10))
    judged = int((tenth > 0).sum())
    return {"calibration_error": gaps / max(judged, 1), "brier": (error**2).sum() / max(len(error), 1)}


def row_errors(found: Array, true: Array) -> Array:
    """Head and feet errors (N, 2) of matched boxes, for a person 96 px tall."""
    return (rows_of(found) - rows_of(true)) * STANDARD_HEIGHT_PX / true[:, 3:]


def central_gaussian(errors: Array) -> tuple[float, float]:
    """Mean and standard deviation of the 95% nearest the median (Klinger et al., Sec. 3.3)."""
    distance = np.abs(errors - np.median(errors))
    central = errors[distance <= np.quantile(distance, 0.95)]
    return float(central.mean()), float(central.std())


def true_positions(true: Array, positions: Array) -> Array:
    known = {(frame, person): xyz for frame, person, *xyz in positions.tolist()}
    return np.array([known.get((row[FRAME], row[ID]), (np.nan,) * 3) for row in true])


def position_figures(found: Array, true: Array) -> dict[str, float]:
    """Errors as a share of range. No position counts as 100%."""
    shares = np.linalg.norm(found - true, axis=1) / np.linalg.norm(true, axis=1)
    errors = 100 * np.where((found == -1).all(axis=1), 1, shares)[np.isfinite(shares)]
    if not len(errors):
        return {}
    return {"position_median_pct": float(np.median(errors)), "position_p95_pct": float(np.quantile(errors, 0.95))}
