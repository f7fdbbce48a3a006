"""What each edge is worth: the network is trained again without it, and judged on the sequence left out."""

from benchmarks.common import Table
from benchmarks.held_out import town_of
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_OTHERS
from pedbayes_ros.training.default_recipe import with_edges
from pedbayes_ros.training.samples import Samples
from pedbayes_ros.validation.network import DEFAULT_EDGES
from pedbayes_ros.validation.validator import Validator

EDGES = [edge for edge in DEFAULT_EDGES if edge != "foreground"]
CHOICES = {"all edges": EDGES} | {f"without {edge}": [e for e in EDGES if e != edge] for edge in EDGES}
CHOICES["confidence alone"] = ["confidence"]


def ablate(held_out, source):
    """For each choice of edges and each sequence, the `scored` table."""
    network, tables, models = BEHIND_HOG if source == "hog" else BEHIND_OTHERS, {}, {}
    for name, recording in held_out.recordings[source].items():
        model = held_out.model(name)
        if town_of(name) not in models:
            samples = Samples.join([Samples.of(one, model, False) for one in held_out.training_set(name, network)])
            edges = {choice: {edge: DEFAULT_EDGES[edge] for edge in chosen} for choice, chosen in CHOICES.items()}
            models[town_of(name)] = {choice: with_edges(model, network, samples, edges[choice]) for choice in CHOICES}
        localised = {number: found for number, _, found in recording.localised(model, False)}
        for choice, ablated in models[town_of(name)].items():
            validator = Validator(ablated)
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
