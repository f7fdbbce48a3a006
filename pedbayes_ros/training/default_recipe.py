"""The default recipe: edges that carry over to other cameras, fitted together."""

from collections.abc import Mapping

import numpy as np
from sklearn.linear_model import LogisticRegression

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import BEHIND_NETWORK, Model
from pedbayes_ros.datasets.sequence import BOX
from pedbayes_ros.evaluation.figures import row_errors
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.training.forests import boost, prior_log_odds
from pedbayes_ros.training.recording import Recording
from pedbayes_ros.training.samples import LEAST_OF_EACH_KIND, Samples, error_model
from pedbayes_ros.validation.edges import DEFAULT_EDGES, Edge

ISM_FRAMES, ISM_HEIGHT_PX = 10, 80  # of each sequence; the ISM is slow


def train_default(recordings: list[Recording], base: Model, network: str, static: bool) -> Model:
    """`base` with that network learnt anew. The foreground is learnt from every sequence whose camera is still."""
    model = base if network == BEHIND_NETWORK else with_rows(recordings, base, network)
    samples = [Samples.of(recording, model, static or recording.is_still) for recording in recordings]
    return with_edges(model, network, Samples.join(samples), DEFAULT_EDGES[network])


def with_rows(recordings: list[Recording], base: Model, network: str) -> Model:
    errors = [found for found in map(_row_errors, recordings) if len(found) >= LEAST_OF_EACH_KIND]
    if not errors:
        raise InputError(f"under {LEAST_OF_EACH_KIND} candidates match a label: are these the frames' own labels?")
    return base.with_part(network, {"rows/detector": error_model(errors)})


def with_edges(model: Model, network: str, samples: Samples, edges: Mapping[str, Edge]) -> Model:
    """The forests learn what is left to explain once a believed detector has spoken.

    The foreground edge comes last, so that the others stand alone when the camera moves.
    """
    prior = prior_log_odds(samples.is_person, samples.weights)
    start = np.full(len(samples.is_person), prior)
    for stated in (samples.features[edge.believes] for edge in edges.values() if edge.believes):
        start = np.where(np.isnan(stated), start, stated)
    always = {name: edge for name, edge in edges.items() if edge.features and name != "foreground"}
    forests, log_odds = boost(always, samples.features, samples.is_person, samples.weights, start)
    observed = samples.observed(("foreground",))
    if "foreground" in edges and (still := samples[observed]).has_both_kinds:
        last = {"foreground": edges["foreground"]}
        forests |= boost(last, still.features, still.is_person, still.weights, log_odds[observed])[0]
    forests["rows"] = model.part(f"{network}/rows")
    arrays = {f"{name}/{key}": array for name, forest in forests.items() for key, array in forest.items()}
    return model.with_part(network, arrays | {"prior_log_odds": prior})


def ism_line(recordings: list[Recording], model: Model) -> Array | None:
    """The log odds of a person, as a line over the log of the ISM's saving. None if it finds too few of either kind."""
    general, savings, hits = GeneralModel(model.part("ism")), list[float](), list[bool]()
    for recording in recordings:
        numbers = list(recording.candidates)
        frames = recording.only(numbers[:: -(len(numbers) // -ISM_FRAMES)]).frames("voting in")
        found = {number: general.detect(frame.grey, ISM_HEIGHT_PX) for number, frame, _ in frames}
        own = np.concatenate([own for _, own in found.values()])
        _, matching = recording.matched({number: boxes for number, (boxes, _) in found.items()}, own)
        savings.extend(own[matching.counted])
        hits.extend(matching.hits[matching.counted])
    if min(sum(hits), len(hits) - sum(hits)) < LEAST_OF_EACH_KIND:
        return None
    regression = LogisticRegression().fit(np.log(savings)[:, None], hits)
    return np.r_[regression.coef_[0], regression.intercept_]


def _row_errors(recording: Recording) -> Array:
    """Of the likely bare boxes that no border cuts."""

    def bare_and_whole(found: Detections) -> Detections:
        is_cut = cut_by_border(found.boxes, found.scene.view.size).any(axis=1)
        return found[found.cues.is_bare & found.is_likely & ~is_cut]

    found = {number: bare_and_whole(candidates) for number, candidates in recording.candidates.items()}
    scores = np.concatenate([own.score for own in found.values()])
    rows, matching = recording.matched({number: own.boxes for number, own in found.items()}, scores)
    return row_errors(rows[matching.hits, BOX], recording.labels.rows[matching.truth[matching.hits], BOX])
