"""The edges of each Bayesian network, and what each observes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_NETWORK, BEHIND_OTHERS


@dataclass(frozen=True)
class Edge:
    """It abstains on a candidate for which any of its features is NaN."""

    features: tuple[str, ...]  # of its forest
    bounds: tuple[float, float] = (-np.inf, np.inf)  # of the forest's log ratio
    rises: bool = False  # more of its one feature never speaks against a person
    is_linear: bool = False  # in its one feature. It then has a line in place of a forest
    states: str = ""  # a feature that is this edge's log ratio already
    believes: str = ""  # a feature that holds a detector's own log odds, which this edge passes on

    def table(self, features: Mapping[str, Array]) -> Array:
        return np.column_stack([features[name] for name in self.features])


PAPER_EDGES = {
    "confidence": Edge(("score",)),
    "rectangle": Edge(("left", "top", "right", "bottom")),
    "foreground": Edge(("foreground",)),
}
# The lower bounds keep a child, a person on a ramp, a distant one and one who stands still.
_OF_THE_SCENE = {
    "ground": Edge(("misfit",), (-1.5, 1.5)),
    "size": Edge(("height_px",), (-2.5, 0.0), rises=True),
    "foreground": Edge(("foreground",), (-1.0, 2.0)),
}
_NETWORK, _HISTORY = Edge(("network",), is_linear=True), Edge(("past",), is_linear=True)
_NEAR, _OCCLUSION = Edge((), states="near"), Edge(("covered", "duplicate"))
DEFAULT_EDGES = {
    BEHIND_NETWORK: {"confidence": _NETWORK, "near": _NEAR, "history": _HISTORY} | _OF_THE_SCENE,
    BEHIND_HOG: {"network": _NETWORK, "near": _NEAR, "confidence": Edge(("hog",))} | _OF_THE_SCENE,
    BEHIND_OTHERS: {"confidence": Edge((), believes="belief"), "occlusion": _OCCLUSION} | _OF_THE_SCENE,
}
