"""What all benchmarks share: their arguments, a run of the pipeline, and the report."""

import argparse
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from pedbayes_ros.datasets.playback import Outside, play
from pedbayes_ros.datasets.source import open_sequence, read_labels
from pedbayes_ros.evaluation.figures import evaluate
from pedbayes_ros.evaluation.matching import match
from pedbayes_ros.output.records import mot_row, records
from pedbayes_ros.pipeline import Pipeline

OWN_DETECTORS = ("network", "hog")


def parser(description):
    cv2.setNumThreads(1)
    found = argparse.ArgumentParser(description=description)
    found.add_argument("data", type=Path, help="the folder with sequences/, penn-fudan/ and models/")
    found.add_argument("--out", type=Path, default=Path("out/benchmarks"), help="for reports, plots and cached models")
    return found


def sequences_in(data):
    return {path.name: open_sequence(path) for path in sorted((data / "sequences").iterdir()) if path.is_dir()}


def detections_of(sequence, source):
    """The file behind a source such as "yolox"; None for our own detectors."""
    return None if source in OWN_DETECTORS else sequence.path / "det" / f"{source}.txt"


@dataclass
class Table:
    """Detections by frame number, scored as `pedbayes eval` scores their file."""

    labels: object
    found: dict

    @cached_property
    def rows(self):
        rows = [mot_row(number, record) for number, found in self.found.items() for record in records(found)]
        return np.array(rows, float).reshape(-1, 10)

    def figures(self):
        return evaluate(self.labels, self.rows, list(self.found))

    def accepted(self):
        return Table(self.labels, {number: found.accepted() for number, found in self.found.items()})

    def matching(self):
        return match(self.labels, self.rows, self.found)


def run(sequence, model, source="network", static=False, **settings):
    """A `Table` for each list of detections in the pipeline's result."""
    file, labels = detections_of(sequence, source), read_labels(sequence)
    pipeline = Pipeline(model, {"detector": "external" if file else source} | settings, static)
    outside = file and Outside(file)
    results = {
        n: pipeline.update(frame, outside and outside.of(n))
        for n, frame in play(sequence, pipeline.admission, "running")
    }
    names = ("candidates", "scored", "validated", "tracked")
    return {name: Table(labels, {n: getattr(result, name) for n, result in results.items()}) for name in names}


class Report:
    """Markdown tables, printed as they come and kept in a file."""

    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("")
        self._path = path

    def table(self, title, header, rows, digits=1):
        def cell(value):
            return f"{value:.{digits}f}" if isinstance(value, float) else str(value)

        lines = ["| " + " | ".join(map(cell, row)) + " |" for row in (header, ["---"] * len(header), *rows)]
        text = "\n".join([f"### {title}", "", *lines, "", ""])
        print(text, end="", flush=True)
        with self._path.open("a") as file:
            file.write(text)

    def by_sequence(self, title, rows, digits=1):
        """`rows` maps each row's name to its figure on each sequence."""
        names = list(next(iter(rows.values())))
        cells = [
            [row, *(found.get(n, "") for n in names), float(np.mean(list(found.values())))]
            for row, found in rows.items()
        ]
        self.table(title, ["", *names, "Mean"], cells, digits)
