"""Spoilt pictures, with the model that has not seen the sequence: people must still be found, or the frame be BLIND."""

import itertools

import numpy as np

from benchmarks.common import Report, Table, parser
from benchmarks.held_out import HeldOut
from benchmarks.spoilers import HOPELESS, READABLE, SHOWING_NOTHING
from pedbayes_ros.core.scene import Status
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.pipeline import Pipeline

FRAMES, FPS = 60, 12
SETTLING, COVERED_FROM = 30, 25  # frames that are not scored; frames before a lens is covered
ANSWERS = ((READABLE, {"seen"}), (HOPELESS, {"seen", "said"}), (SHOWING_NOTHING, {"said"}))


def recall_and_blind_share(pictures, labels, model):
    pipeline, found = Pipeline(model, {"ism_regions_per_s": 0}), {}
    for number, picture in enumerate(pictures, 1):
        validated = pipeline.update(pipeline.admission.update(picture, number * 10**9 // FPS, None)).validated
        if number > SETTLING:
            found[number] = validated
    blind_share = np.mean([validated.scene.status == Status.BLIND for validated in found.values()])
    return Table(labels, found).figures()["recall"], 100 * blind_share


def rows_of(sequence, model):
    pictures, labels = [shot.read() for shot in itertools.islice(sequence.shots(), FRAMES)], read_labels(sequence)
    clean_recall, blind_pct = recall_and_blind_share(pictures, labels, model)
    yield "clean", clean_recall, blind_pct, "", ""
    for spoilers, allowed in ANSWERS:
        first = COVERED_FROM if spoilers is SHOWING_NOTHING else 0
        for name, spoil in spoilers.items():
            recall, blind_pct = recall_and_blind_share(
                [*pictures[:first], *map(spoil, pictures[first:])], labels, model
            )
            is_seen = recall >= clean_recall / 2 and blind_pct <= 10
            answer = "said" if blind_pct >= 90 else "seen" if is_seen else "neither"
            yield name, recall, blind_pct, answer, "right" if answer in allowed else "WRONG"


def main():
    options = parser(__doc__)
    options.add_argument("--sequences", nargs="+", default=["ETH-Sunnyday", "TUD-Stadtmitte"])
    arguments = options.parse_args()
    held_out, report = HeldOut(arguments.data, arguments.out), Report(arguments.out / "spoilt.md")
    for name in arguments.sequences:
        rows = list(rows_of(held_out.sequences[name], held_out.model(name)))
        title = f"{name}: {sum(row[-1] == 'right' for row in rows)} of {len(rows) - 1} right"
        report.table(title, ["Picture", "Recall", "Blind, %", "Answer", ""], rows, 0)


if __name__ == "__main__":
    main()
