"""Brings the arrays of a model of format 1, which release 0.1.0 wrote, to the present format."""

import numpy as np

from pedbayes_ros.core.forest import Forest
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_OTHERS, Model

PLATEAU_PX = 96.0  # where the `size` edge of format 1 has stopped rising
CARRIED_BELOW = -5.0  # between the `confidence` of a carried candidate and any of HOG's scores


def from_format_1(model: Model, default: Model) -> Model:
    """It keeps all that it learnt. It gains the appearance's curves, which 0.1.0 had in its source, and if it is of the
    default recipe, the near network."""
    model = model.with_part("appearance", default.part("appearance")).learnt(
        "appearance", default.trained_on["appearance"]
    )
    if model.recipe == "paper":
        return model
    for network in (BEHIND_HOG, BEHIND_OTHERS):
        model = _with_size_from_zero(model, network)
    model = _with_confidence_alone(model)
    model = model.with_part("near", default.part("near")).learnt("near", default.trained_on["near"])
    return model.with_part(f"{BEHIND_HOG}/near", default.part(f"{BEHIND_HOG}/near"))


def _with_size_from_zero(model: Model, network: str) -> Model:
    """The `size` edge now speaks only against the small. What it gave to everybody else moves into the prior."""
    size = model.part(f"{network}/size")
    if not size:
        return model
    plateau = Forest(size, 1)(np.array([[PLATEAU_PX]])).clip(-2.5, 1.0)[0]
    changed = {f"{network}/size/value": size["value"] - plateau / len(size["roots"])}
    changed[f"{network}/prior_log_odds"] = np.asarray(model.part(network)["prior_log_odds"] + plateau)
    return Model(model.arrays | changed, model.record)


def _with_confidence_alone(model: Model) -> Model:
    """Behind HOG, the edge's second feature told a carried candidate from a detected one, which the first does too."""
    forest = model.part(f"{BEHIND_HOG}/confidence")
    if not forest:
        return model
    Forest(forest, 2)  # refuses a damaged one
    thresholds = np.where(forest["feature"] == 1, CARRIED_BELOW, forest["threshold"])
    changed = {"feature": np.zeros_like(forest["feature"]), "threshold": thresholds}
    return model.with_part(f"{BEHIND_HOG}/confidence", forest | changed)
