"""The edges of each Bayesian network, and what each observes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array


@dataclass(frozen=True)
class Edge:
    """It abstains on a candidate for which any of its features is NaN."""

    features: tuple[str, ...]  # of its forest
    bounds: tuple[float, float] = (-np.inf, np.inf)  # of the forest's log ratio
    rises: bool = False  # more of its one feature never speaks against a person
    believes: str = ""  # a feature that holds a detector's own log odds, which this edge passes on

    def table(self, features: Mapping[str, Array]) -> Array:
        return np.column_stack([features[name] for name in self.features])


PAPER_EDGES = {
    "confidence": Edge(("score",)),
    "rectangle": Edge(("left", "top", "right", "bottom")),
    "foreground": Edge(("foreground",)),
}
# The lower bounds keep a child, a person on a ramp, a distant one and one who stands still.
HOG_EDGES = {
    "confidence": Edge(("confidence",)),
    "look": Edge(("look", "agreement")),
    "near": Edge(("near", "height_share"), believes="steady_belief"),
    "ground": Edge(("misfit",), (-1.5, 1.5)),
    "size": Edge(("height_px",), (-2.5, 0.0), rises=True),
    "occlusion": Edge(("covered", "duplicate")),
    "history": Edge(("past_look", "past_confidence", "age_s")),
    "foreground": Edge(("foreground",), (-1.0, 2.0)),
}
BELIEVED_EDGES = {name: edge for name, edge in HOG_EDGES.items() if name != "near"}
BELIEVED_EDGES["confidence"] = Edge((), believes="belief")
