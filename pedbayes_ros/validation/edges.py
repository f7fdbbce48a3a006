"""The edges of each Bayesian network, and what each observes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from pedbayes_ros.core.arrays import Array


@dataclass(frozen=True)
class Edge:
    """It abstains on a candidate for which any of its features is NaN."""

    features: tuple[str, ...]  # of its forest
    bounds: tuple[float, float] = (-np.inf, np.inf)  # of the forest's log ratio
    rises: bool = False  # more of its one feature never speaks against a person
    believes: str = ""  # a feature that holds a detector's own log odds, which this edge passes on
    is_learnt: bool = True  # else it earns nothing here, and only a model of format 1 has its forest

    def table(self, features: Mapping[str, Array]) -> Array:
        return np.column_stack([features[name] for name in self.features])


PAPER_EDGES = {
    "confidence": Edge(("score",)),
    "rectangle": Edge(("left", "top", "right", "bottom")),
    "foreground": Edge(("foreground",)),
}
# The lower bounds keep a child, a person on a ramp, a distant one and one who stands still.
_SHARED_EDGES = {
    "look": Edge(("look", "agreement")),
    "ground": Edge(("misfit",), (-1.5, 1.5)),
    "size": Edge(("height_px",), (-2.5, 0.0), rises=True),
    "occlusion": Edge(("covered", "duplicate")),
    "history": Edge(("past_look", "past_confidence", "age_s")),
    "foreground": Edge(("foreground",), (-1.0, 2.0)),
}
HOG_EDGES = {
    "confidence": Edge(("confidence",)),
    "near": Edge(("near", "height_share"), believes="steady_belief"),
    **_SHARED_EDGES,
    "occlusion": replace(_SHARED_EDGES["occlusion"], is_learnt=False),
}
BELIEVED_EDGES = {
    "confidence": Edge((), believes="belief"),
    **_SHARED_EDGES,
    "history": replace(_SHARED_EDGES["history"], is_learnt=False),
}
