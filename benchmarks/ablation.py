"""What each part and edge is worth: the edges are trained again without it, and judged on the sequence left out."""

import dataclasses

import numpy as np

from benchmarks.common import Table
from benchmarks.held_out import town_of
from pedbayes_ros import recipes
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_OTHERS
from pedbayes_ros.detection.detector import Detector
from pedbayes_ros.detection.hog_and_near import HogAndNear
from pedbayes_ros.detection.near.network import NearNetwork
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.detection.upright.guided import GuidedHog
from pedbayes_ros.detection.upright.look import Look
from pedbayes_ros.detection.upright.second_look import SecondLook
from pedbayes_ros.localisation.observation import LOOK_SIGMA
from pedbayes_ros.scene.mount import MountSettings
from pedbayes_ros.scene.surveyor import Surveyor
from pedbayes_ros.training.default_recipe import with_edges
from pedbayes_ros.training.samples import Samples
from pedbayes_ros.validation.edges import Edge
from pedbayes_ros.validation.network import Network
from pedbayes_ros.validation.validator import Validator, ValidatorSettings

LOG_ODDS_A_SCORE = 3.0  # of HOG, where its score stands in for the second look's


class NoHog(GuidedHog):
    def update(self, image, scene, known):
        return np.zeros((0, 4)), np.zeros(0)


class NoNearNetwork(NearNetwork):
    def cells(self, picture):
        return super().cells(picture)[:0]


class NoSecondLook(SecondLook):
    def update(self, picture, proposed, hints):
        count, look = len(proposed), LOG_ODDS_A_SCORE * proposed.score
        sigma = np.full((count, 2), LOOK_SIGMA)
        return proposed.with_cues(is_carried=np.zeros(count), look=look, look_box=proposed.boxes, look_row_sigma=sigma)


def recorded_with(recording, model, hog=GuidedHog, look=SecondLook, near=NearNetwork):
    settings = DetectorSettings()
    parts = hog(model.part("hog")["weights"], settings), look(Look(model.part("look"))), near(model.part("near"))
    detector = Detector("hog", HogAndNear(*parts, settings), Surveyor(MountSettings()))
    return dataclasses.replace(
        recording, candidates={n: detector.update(f) for n, f, _ in recording.frames("ablating")}
    )


def without_flow(recording, _model):
    """In an epoch of its own, a frame is linked to no other. So there is no history either."""

    def alone(number, found):
        return found.replace(scene=dataclasses.replace(found.scene, epoch=number))

    return dataclasses.replace(recording, candidates={n: alone(n, c) for n, c in recording.candidates.items()})


PARTS = {
    "without HOG": lambda recording, model: recorded_with(recording, model, hog=NoHog),
    "without the second look": lambda recording, model: recorded_with(recording, model, look=NoSecondLook),
    "without the near network": lambda recording, model: recorded_with(recording, model, near=NoNearNetwork),
    "without flow": without_flow,
}


def learnt_edges(network):
    edges = recipes.DEFAULT_EDGES[network]
    return {name: edge for name, edge in edges.items() if edge.is_learnt and name != "foreground"}


def choices(network):
    """The sets of edges to try. One that passes on a detector's own belief goes on doing so, but learns nothing."""
    edges = learnt_edges(network)
    idle = {name: dataclasses.replace(edge, features=()) for name, edge in edges.items()}
    found = {"all": edges} | {f"without the edge {n}": edges | {n: idle[n]} for n in edges if edges[n].features}
    found["the edge confidence alone"] = idle | {"confidence": edges["confidence"]}
    return found | ({"the second look's score alone": {"look": Edge(("look",))}} if network == BEHIND_HOG else {})


def judged(held_out, network, recordings, source, choices):
    """For each choice of edges and each sequence of `source`, the `scored` table. `recordings` are by source."""
    samples = [(n, Samples.of(r, held_out.model(n), False)) for own in recordings.values() for n, r in own.items()]
    tables = {}
    for name, recording in recordings[source].items():
        model, others = held_out.model(name), Samples.join([s for n, s in samples if town_of(n) != town_of(name)])
        localised = dict(recording.localised(model, False))
        for title, edges in choices.items():
            validator = validator_of(with_edges(model, network, others, edges), network, edges)
            scored = {number: validator.update(found) for number, found in localised.items()}
            tables.setdefault(title, {})[name] = Table(recording.labels, scored)
    return tables


def validator_of(model, network, edges):
    own = Network(model.part(network), edges)
    return Validator(recipes.features(model), dict.fromkeys(recipes.PARTS, own), ValidatorSettings())


def report_ablation(held_out, source, report):
    network = BEHIND_HOG if source == "hog" else BEHIND_OTHERS
    recordings = {name: own for name, own in held_out.recordings.items() if (name == "hog") == (source == "hog")}
    tables = judged(held_out, network, recordings, source, choices(network))
    for title, changed in PARTS.items() if source == "hog" else ():
        own = {name: changed(recording, held_out.base) for name, recording in recordings[source].items()}
        tables |= judged(held_out, network, {source: own}, source, {title: learnt_edges(network)})
    qs = {title: {n: table.accepted().figures()["q"] for n, table in own.items()} for title, own in tables.items()}
    briers = {title: {n: table.figures()["brier"] for n, table in own.items()} for title, own in tables.items()}
    report.by_sequence(f"Behind {source}: Q", qs)
    report.by_sequence(f"Behind {source}: Brier score", briers, 3)
