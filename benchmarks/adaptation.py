"""What learning from a few hundred stills of one place gains there, and costs elsewhere. It needs PyTorch.

The place is Penn-Fudan, which the shipped network has not seen. Every fifth of its images is kept for the test.
"""

import tempfile
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import Report, parser, run
from benchmarks.held_out import HeldOut
from benchmarks.near import figures_of, shown_to
from pedbayes_ros.core.boxes import iou
from pedbayes_ros.datasets.masked import read_masked_images
from pedbayes_ros.datasets.still import Figure, Still
from pedbayes_ros.pipeline import Pipeline
from pedbayes_ros.training.person.lessons import Adaptation
from pedbayes_ros.training.person.loop import train_network


def adapted(person, photos):
    with tempfile.TemporaryDirectory() as folder:
        stills = []
        for number, photo in enumerate(photos):
            cv2.imwrite(str(path := Path(folder, f"{number}.png")), photo.image)
            stills.append(Still(path, photo.image.shape[1::-1], list(map(Figure, photo.boxes)), np.zeros((0, 4))))
        return train_network(Adaptation(person), stills, Adaptation.steps)


def figures(person, held_out, photos, near):
    detect = shown_to(Pipeline(held_out.model(next(iter(held_out.sequences))).with_part("person", person)), frames=2)
    overlaps = [iou(photo.boxes, detect(photo.image)) for photo in photos]
    hits = sum((found > 0.5).any(axis=1).sum() for found in overlaps)
    there = 100 * hits / (sum(sum(found.shape) for found in overlaps) - hits)
    table = [figures_of(group, detect) for group in sorted(near.iterdir()) if group.is_dir()]
    recall, false_alarms = np.nanmean(table, axis=0)
    streets = [
        run(sequence, held_out.model(name).with_part("person", person), ism_regions_per_s=0)["validated"].figures()["q"]
        for name, sequence in held_out.sequences.items()
    ]
    return there, recall, f"{false_alarms:.3f}", np.mean(streets)


def main():
    arguments = parser(__doc__).parse_args()
    held_out, photos = HeldOut(arguments.data, arguments.out), read_masked_images(arguments.data / "penn-fudan")
    shipped = held_out.base.part("person")
    networks = {"shipped": shipped, "adapted": adapted(shipped, [one for n, one in enumerate(photos) if n % 5])}
    rows = [(name, *figures(one, held_out, photos[::5], arguments.data / "near")) for name, one in networks.items()]
    header = ["", "Q there", "Near recall", "False alarms a still", "Q on the six"]
    Report(arguments.out / "adaptation.md").table("Adaptation", header, rows)


if __name__ == "__main__":
    main()
