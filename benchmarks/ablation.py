"""What each edge is worth: the network is trained again without it, and judged on the sequence left out."""

import dataclasses

from benchmarks.common import Table
from benchmarks.held_out import town_of
from pedbayes_ros import recipes
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_OTHERS
from pedbayes_ros.training.default_recipe import with_edges
from pedbayes_ros.training.samples import Samples


def choices(network):
    """The sets of edges to try. One that passes on a detector's own belief goes on doing so, but learns nothing."""
    edges = {name: edge for name, edge in recipes.DEFAULT_EDGES[network].items() if name != "foreground"}
    idle = {name: dataclasses.replace(edge, features=()) for name, edge in edges.items()}
    found = {"all edges": edges} | {f"without {n}": edges | {n: idle[n]} for n in edges if edges[n].features}
    return found | {"confidence alone": idle | {"confidence": edges["confidence"]}}


def ablate(held_out, source):
    """For each choice of edges and each sequence, the `scored` table."""
    network, tables, models = BEHIND_HOG if source == "hog" else BEHIND_OTHERS, {}, {}
    for name, recording in held_out.recordings[source].items():
        model = held_out.model(name)
        if town_of(name) not in models:
            samples = Samples.join([Samples.of(one, model, False) for one in held_out.training_set(name, network)])
            models[town_of(name)] = {c: with_edges(model, network, samples, e) for c, e in choices(network).items()}
        localised = dict(recording.localised(model, False))
        for choice, ablated in models[town_of(name)].items():
            validator = recipes.validator(ablated)
            scored = {number: validator.update(found) for number, found in localised.items()}
            tables.setdefault(choice, {})[name] = Table(recording.labels, scored)
    return tables


def report_ablation(held_out, source, report):
    tables, qs, briers = ablate(held_out, source), {}, {}
    for choice, by_name in tables.items():
        qs[choice] = {name: table.accepted().figures()["q"] for name, table in by_name.items()}
        briers[choice] = {name: table.figures()["brier"] for name, table in by_name.items()}
    report.by_sequence(f"Edges behind {source}: Q", qs)
    report.by_sequence(f"Edges behind {source}: Brier score", briers, 3)
