"""What flow and each edge are worth: the edges are trained again without it, and judged on the sequence left out."""

import dataclasses

from benchmarks.common import Table
from benchmarks.held_out import network_behind, town_of
from pedbayes_ros import recipes
from pedbayes_ros.training.default_recipe import with_edges
from pedbayes_ros.training.samples import Samples
from pedbayes_ros.validation.edges import DEFAULT_EDGES
from pedbayes_ros.validation.network import Network
from pedbayes_ros.validation.validator import Validator, ValidatorSettings


def without_flow(recording):
    """In an epoch of its own, a frame is linked to no other. So there is no history either."""

    def alone(number, found):
        return found.replace(scene=dataclasses.replace(found.scene, epoch=number))

    return dataclasses.replace(recording, candidates={n: alone(n, c) for n, c in recording.candidates.items()})


def choices(network):
    """The sets of edges to try, all with `confidence`."""
    edges = {name: edge for name, edge in DEFAULT_EDGES[network].items() if name != "foreground"}
    found = {"all": edges, "confidence alone": {"confidence": edges["confidence"]}}
    for name in list(edges)[1:]:
        found[f"without {name}"] = {other: edge for other, edge in edges.items() if other != name}
    return found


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
    network = network_behind(source)
    recordings = {name: held_out.recordings(name) for name in held_out.sources(network)}
    tables = judged(held_out, network, recordings, source, choices(network))
    if source == "network":
        own = {name: without_flow(recording) for name, recording in recordings[source].items()}
        tables |= judged(held_out, network, {source: own}, source, {"without flow": choices(network)["all"]})
    qs = {title: {n: table.accepted().figures()["q"] for n, table in own.items()} for title, own in tables.items()}
    briers = {title: {n: table.figures()["brier"] for n, table in own.items()} for title, own in tables.items()}
    report.by_sequence(f"Behind {source}: Q", qs)
    report.by_sequence(f"Behind {source}: Brier score", briers, 3)
