"""The default recipe: edges that carry over to other cameras, fitted together."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import nnls

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import centres, cut_by_border
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Model
from pedbayes_ros.datasets.sequence import BOX
from pedbayes_ros.evaluation.figures import row_errors
from pedbayes_ros.recipes import DEFAULT_EDGES
from pedbayes_ros.training.forests import boost, prior_log_odds
from pedbayes_ros.training.recording import Recording
from pedbayes_ros.training.samples import LEAST_OF_EACH_KIND, Samples, error_model
from pedbayes_ros.validation.edges import Edge


def train_default(recordings: list[Recording], base: Model, network: str, static: bool) -> Model:
    """`base` with that network learnt anew. The foreground is learnt from every sequence whose camera is still."""
    model = with_rows(recordings, base, network)
    samples = [Samples.of(recording, model, static or recording.is_still) for recording in recordings]
    return with_edges(model, network, Samples.join(samples), DEFAULT_EDGES[network])


def with_rows(recordings: list[Recording], base: Model, network: str) -> Model:
    matched = [found for found in map(_matched_boxes, recordings) if len(found[0]) >= LEAST_OF_EACH_KIND]
    if not matched:
        raise InputError(f"under {LEAST_OF_EACH_KIND} candidates match a label: are these the frames' own labels?")
    rows = {
        "detector": error_model([row_errors(own, true) for own, _, true in matched]),
        "look": error_model([row_errors(look, true) for _, look, true in matched]),
    }
    own, look, true = (np.vstack(boxes) for boxes in zip(*matched, strict=True))
    scale = np.concatenate([1 / boxes[:, 3] / len(boxes) ** 0.5 for _, _, boxes in matched])
    hints_of_width = np.column_stack([true[:, 3], look[:, 2], own[:, 2]])
    rows["width"], _ = nnls(hints_of_width * scale[:, None], true[:, 2] * scale)

    # By least squares, how far the true column lies on the way from the look's to the detector's.
    to_own, to_true = ((centres(boxes) - centres(look))[:, 0] * scale for boxes in (own, true))
    rows["detector_share"] = np.clip(to_own @ to_true / (to_own @ to_own + 1e-12), 0, 1)
    return base.with_part(network, {f"rows/{name}": array for name, array in rows.items()})


def with_edges(model: Model, network: str, samples: Samples, edges: Mapping[str, Edge]) -> Model:
    """The forests learn what is left to explain once a believed detector has spoken.

    The foreground edge comes last, so that the others stand alone when the camera moves.
    """
    prior = prior_log_odds(samples.is_person, samples.weights)
    start = np.full(len(samples.is_person), prior)
    for stated in (samples.features[edge.believes] for edge in edges.values() if edge.believes):
        start = np.where(np.isnan(stated), start, stated)
    always = {name: edge for name, edge in edges.items() if edge.features and edge.is_learnt and name != "foreground"}
    forests, log_odds = boost(always, samples.features, samples.is_person, samples.weights, start)
    observed = samples.observed(("foreground",))
    if "foreground" in edges and (still := samples[observed]).has_both_kinds:
        last = {"foreground": edges["foreground"]}
        forests |= boost(last, still.features, still.is_person, still.weights, log_odds[observed])[0]
    forests["rows"] = model.part(f"{network}/rows")
    arrays = {f"{name}/{key}": array for name, forest in forests.items() for key, array in forest.items()}
    return model.with_part(network, arrays | {"prior_log_odds": prior})


def _seen_by_both(candidates: Detections) -> Detections:
    cues = candidates.cues
    is_cut = cut_by_border(cues.look_box, candidates.scene.view.size).any(axis=1)
    return candidates[(cues.is_carried != 1) & (cues.look > 0) & ~is_cut]


def _matched_boxes(recording: Recording) -> tuple[Array, Array, Array]:
    """The detector's box, the look's and the true one, for each person that both found and no border cuts."""
    found = {number: _seen_by_both(candidates) for number, candidates in recording.candidates.items()}
    logit = np.concatenate([both.cues.look for both in found.values()])
    own, _ = recording.matched({number: both.boxes for number, both in found.items()}, logit)
    look, matching = recording.matched({number: both.cues.look_box for number, both in found.items()}, logit)
    return own[matching.hits, BOX], look[matching.hits, BOX], recording.labels.rows[matching.truth[matching.hits], BOX]
