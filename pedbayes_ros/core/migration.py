"""Brings the arrays of a model of an earlier format to the present one. It keeps all that still has a stage."""

import dataclasses
import zlib

import numpy as np

from pedbayes_ros.core.forest import Forest
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_NETWORK, BEHIND_OTHERS, Model, Part

PLATEAU_PX = 96.0  # where the `size` edge of format 1 has stopped rising
CARRIED_BELOW = -5.0  # between the `confidence` of a carried candidate and any of HOG's scores
RELEASED_NEAR_CHECKSUM = 0x1FCAEF36  # of `near/output` in the default model of format 2
HEAD_CHANNELS = 16
STILL_USED = ("prior_log_odds", "ground/", "size/", "foreground/")
NOTE = (
    "is of an earlier release. Its second look has no stage any more, nor have its edges look, near and history, or "
    "its appearance's bands. `pedbayes train` on stills teaches the person network in their place, and on sequences "
    "its edges and the appearance"
)
PAPERS_NOTE = (
    "is of an earlier release. Its appearance's curves do not fit today's scores, so the shipped ones stand in"
)


def migrated(model: Model, version: int, default: Model) -> Model:
    if version < 2:
        model = _from_format_1(model)
    near, model = model.part("near"), model.without("look")
    if near and zlib.crc32(near["output"].tobytes()) != RELEASED_NEAR_CHECKSUM:
        model = model.with_part("person", _with_one_head(near)).learnt("person", model.trained_on.get("near", []))
    else:
        model = _with(default, "person", model)
    model = _with(default, "appearance", _with(default, "detection", model))
    if model.recipe == "paper":
        return dataclasses.replace(model, notes=(PAPERS_NOTE,))
    model = _with(default, "behind_ism", _with(default, BEHIND_NETWORK, model.without("near")))
    others = _kept(model.part(BEHIND_OTHERS), "occlusion/")
    of_network = {name: default.part(BEHIND_HOG)[name] for name in ("prior_log_odds", "network/line")}
    model = model.with_part(BEHIND_HOG, _kept(model.part(BEHIND_HOG), "confidence/") | of_network)
    return dataclasses.replace(model.with_part(BEHIND_OTHERS, others), notes=(NOTE,))


def _with(default: Model, name: str, model: Model) -> Model:
    return model.with_part(name, default.part(name)).learnt(name, default.trained_on[name])


def _kept(network: Part, own_edge: str) -> Part:
    kept = {name: array for name, array in network.items() if name.startswith((*STILL_USED, own_edge))}
    return Part(kept | {"rows/detector": network["rows/detector"]})


def _with_one_head(near: Part) -> Part:
    """Its dense output becomes a last convolution. It says nothing of the rows beyond its boxes."""
    last, output, bias = len(near["wiring"]), near.pop("output"), near.pop("output_bias")
    unused = 0, HEAD_CHANNELS - len(bias)
    near[f"kernel{last}"], near[f"bias{last}"] = np.pad(output, ((0, 0), unused))[None, None], np.pad(bias, unused)
    near["wiring"], near["gives_bare_boxes"] = np.vstack([near["wiring"], [last, 1, False, -1]]), np.array(True)
    return near


def _from_format_1(model: Model) -> Model:
    if model.recipe == "paper":
        return model
    for network in (BEHIND_HOG, BEHIND_OTHERS):
        model = _with_size_from_zero(model, network)
    return _with_confidence_alone(model)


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
