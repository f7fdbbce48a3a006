"""Klinger et al., as printed: the rows' errors, then one random forest an edge."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import rows_of
from pedbayes_ros.core.model import BEHIND_HOG, Model
from pedbayes_ros.datasets.sequence import BOX
from pedbayes_ros.localisation.gaussian import STANDARD_HEIGHT_PX
from pedbayes_ros.localisation.interest_points import interest_point_rows
from pedbayes_ros.training.forests import posterior_arrays, prior_log_odds, random_forest
from pedbayes_ros.training.recording import Recording
from pedbayes_ros.training.samples import Samples, error_model
from pedbayes_ros.validation.edges import PAPER_EDGES


def train_paper(recordings: list[Recording], base: Model, static: bool) -> Model:
    errors = [observation_errors(recording) for recording in recordings]
    rows = {name: error_model([found[name] for found in errors]) for name in ("detector", "flow")}
    model = base.with_part(BEHIND_HOG, {}).with_part(f"{BEHIND_HOG}/rows", rows)
    samples = Samples.join([Samples.of(recording, model, static) for recording in recordings])
    return with_paper_edges(model, samples)


def with_paper_edges(model: Model, samples: Samples) -> Model:
    arrays = {"prior_log_odds": prior_log_odds(samples.is_person)}
    arrays |= {f"rows/{name}": array for name, array in model.part(f"{BEHIND_HOG}/rows").items()}
    for name, edge in PAPER_EDGES.items():
        seen = samples.having(edge.features)
        if seen.has_both_kinds:
            forest = posterior_arrays(random_forest(edge.table(seen.features), seen.is_person))
            arrays |= {f"{name}/{key}": array for key, array in forest.items()}
    return model.with_part(BEHIND_HOG, arrays)


def observation_errors(recording: Recording) -> dict[str, Array]:
    """Head and feet errors (N, 2) of HOG and of the interest points on true candidates, for a person 96 px tall."""
    flow_rows, before = [], None
    for _, frame, candidates in recording.frames("following points in"):
        grey = frame.grey
        same_size = before is not None and before.shape == grey.shape
        flow_rows.append(
            interest_point_rows(candidates.boxes, before if same_size else None, grey) / frame.scene.view.scale
        )
        before = grey
    found = recording.candidates
    rows, matching = recording.matched(
        {n: c.boxes for n, c in found.items()}, np.concatenate([c.score for c in found.values()])
    )
    true = recording.labels.rows[matching.truth[matching.hits], BOX]
    observed = {"detector": rows_of(rows[:, BOX]), "flow": np.vstack(flow_rows)}
    return {
        name: (seen[matching.hits] - rows_of(true)) * STANDARD_HEIGHT_PX / true[:, 3:]
        for name, seen in observed.items()
    }
