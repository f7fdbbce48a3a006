"""What a whole model holds. The forests and the convolutions check their own arrays when they are built."""

from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_NETWORK, BEHIND_OTHERS, Model

# A word stands for a length that is free, and the same wherever it comes.
Shapes = dict[str, tuple[int | str, ...]]
_CURVES: Shapes = {"colour": (6,), "alone": (7,), "both": (7,), "margin": ()}
_OF_EVERY_RECIPE: Shapes = {
    "hog/weights": (3781,),
    "person/wiring": ("layers", 4),
    "person/kernel0": (3, 3, 3, "channels"),
    "detection/weights": (6,),
    "detection/least_share": (),
    "detection/spell_s": (),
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
    "appearance/stem/wiring": (7, 4),
    "appearance/mean": ("maps",),
    "appearance/projection": ("maps", "projected"),
    "appearance/codebook": ("cell entries", "projected"),
    **{f"appearance/curves/{form}/{name}": shape for form in ("learnt", "printed") for name, shape in _CURVES.items()},
}
_OF_THE_PAPERS_RECIPE: Shapes = {
    f"{BEHIND_HOG}/prior_log_odds": (),
    f"{BEHIND_HOG}/rows/detector": (2, 2),
    f"{BEHIND_HOG}/rows/flow": (2, 2),
}
_OF_THE_DEFAULT_RECIPE: Shapes = {
    **{f"{network}/prior_log_odds": () for network in (BEHIND_NETWORK, BEHIND_HOG, BEHIND_OTHERS)},
    **{f"{network}/rows/detector": (2, 2) for network in (BEHIND_HOG, BEHIND_OTHERS)},
    **{f"{BEHIND_NETWORK}/{edge}/line": (2,) for edge in ("confidence", "history")},
    f"{BEHIND_HOG}/network/line": (2,),
    "behind_ism/line": (2,),
}
# The foreground's forest is learnt only from a still camera, and so may be missing.
_PAPERS_FORESTS = {BEHIND_HOG: ("confidence", "rectangle")}
_DEFAULT_FORESTS = {
    BEHIND_NETWORK: ("ground", "size"),
    BEHIND_HOG: ("confidence", "ground", "size"),
    BEHIND_OTHERS: ("ground", "size", "occlusion"),
}


def damage(model: Model) -> str:
    """What is wrong with it; or ""."""
    lengths = {"layers": sum(name.startswith("kernel") for name in model.part("person"))}
    for name, wanted in _shapes_of(model).items():
        if name not in model.arrays:
            return f"it lacks {name}"
        shape = model.arrays[name].shape
        fixed = [lengths.setdefault(n, own) if isinstance(n, str) else n for n, own in zip(wanted, shape, strict=False)]
        if len(shape) != len(wanted) or list(shape) != fixed or 0 in shape:
            return f"its array {name} cannot have the shape {shape}"
    return ""


def _shapes_of(model: Model) -> Shapes:
    is_printed = model.recipe == "paper"
    shapes = _OF_EVERY_RECIPE | (_OF_THE_PAPERS_RECIPE if is_printed else _OF_THE_DEFAULT_RECIPE)
    for network, edges in (_PAPERS_FORESTS if is_printed else _DEFAULT_FORESTS).items():
        shapes |= {f"{network}/{edge}/roots": (f"the trees of {network}/{edge}",) for edge in edges}
    return shapes
