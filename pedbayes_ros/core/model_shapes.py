"""What a whole model holds. The forests and the convolutions check their own arrays when they are built."""

import numpy as np

from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_OTHERS, Model

# A word stands for a length that is free, and the same wherever it comes.
Shapes = dict[str, tuple[int | str, ...]]
_OF_EVERY_RECIPE: Shapes = {
    "hog/weights": (3781,),
    "look/dense": ("look's cells", "look's embedding"),
    "look/dense_bias": ("look's embedding",),
    "look/output": ("look's embedding", "look's outputs"),
    "look/output_bias": ("look's outputs",),
    "ism/mean": (72,),
    "ism/whitening": (72, "whitened"),
    "ism/codebook": ("entries", "whitened"),
    "ism/rarity": ("entries",),
    "ism/entries": ("features", "matches"),
    "ism/probabilities": ("features", "matches"),
    "ism/places": ("features", 3),
    "ism/patches": ("features", 18),
    "ism/silhouette": (28, 10),
    "ism/typical_scores": (3,),
    "appearance/stem/wiring": (5, 4),
    "appearance/projection": (118, "projected"),
    "appearance/typical": (7, "projected"),
    "appearance/curves/colour": (3,),
    "appearance/curves/learnt/alone": (3,),
    "appearance/curves/learnt/both": (5,),
    "appearance/curves/printed/alone": (2,),
    "appearance/curves/printed/both": (4,),
}
_OF_THE_NEAR_NETWORK: Shapes = {"near/wiring": ("layers", 4), "near/output": ("maps", 7), "near/output_bias": (7,)}
_OF_A_DEFAULT_NETWORK: Shapes = {
    "prior_log_odds": (),
    "rows/detector": (2, 2),
    "rows/look": (2, 2),
    "rows/width": (3,),
    "rows/detector_share": (),
}
_OF_A_PRINTED_NETWORK: Shapes = {"prior_log_odds": (), "rows/detector": (2, 2), "rows/flow": (2, 2)}
# The foreground's edge is learnt only from a still camera, and so may be missing.
_DEFAULT_EDGES = {
    BEHIND_HOG: ("confidence", "near", "look", "ground", "size", "history"),
    BEHIND_OTHERS: ("look", "ground", "size", "occlusion"),
}
_PRINTED_EDGES = ("confidence", "rectangle")
LOOK_CELLS, LEAST_LOOK_OUTPUTS = 5 * 3, 7


def damage(model: Model) -> str:
    """What is wrong with it; or ""."""
    lengths = {
        "look's cells": LOOK_CELLS * _channels(model, "look"),
        "maps": _channels(model, "near"),
        "layers": _layers(model, "near"),
    }
    for name, wanted in _shapes_of(model).items():
        if name not in model.arrays:
            return f"it lacks {name}"
        shape = model.arrays[name].shape
        fixed = [lengths.setdefault(n, own) if isinstance(n, str) else n for n, own in zip(wanted, shape, strict=False)]
        if len(shape) != len(wanted) or list(shape) != fixed or 0 in shape:
            return f"its array {name} cannot have the shape {shape}"
    return "its array look/output is too narrow" if lengths["look's outputs"] < LEAST_LOOK_OUTPUTS else ""


def _shapes_of(model: Model) -> Shapes:
    if model.recipe == "paper":
        return _OF_EVERY_RECIPE | _of_network(BEHIND_HOG, _OF_A_PRINTED_NETWORK, _PRINTED_EDGES)
    shapes = _OF_EVERY_RECIPE | _OF_THE_NEAR_NETWORK
    for network, edges in _DEFAULT_EDGES.items():
        shapes |= _of_network(network, _OF_A_DEFAULT_NETWORK, edges)
    return shapes


def _of_network(network: str, own: Shapes, edges: tuple[str, ...]) -> Shapes:
    forests: Shapes = {f"{edge}/roots": (f"the trees of {network}/{edge}",) for edge in edges}
    return {f"{network}/{name}": shape for name, shape in (own | forests).items()}


def _channels(model: Model, network: str) -> int:
    """Of a network's last layer."""
    return len(model.arrays.get(f"{network}/bias{_layers(model, network) - 1}", np.zeros(0)).ravel())


def _layers(model: Model, network: str) -> int:
    return sum(name.startswith("kernel") for name in model.part(network))
