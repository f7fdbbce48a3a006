"""Precision against recall, as Seemann et al. report it."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.datasets.sequence import CONFIDENCE
from pedbayes_ros.evaluation.figures import recall_curve
from pedbayes_ros.evaluation.matching import match


@dataclass(frozen=True)
class Curve:
    """In percent, as the threshold falls."""

    precision: Array
    recall: Array
    thresholds: Array

    @classmethod
    def of(cls, labels, rows, frames, wanted):
        matching = match(labels, rows, frames, wanted)
        hits, false = recall_curve(rows[:, CONFIDENCE], matching)
        return cls(
            100 * hits / (hits + false), 100 * hits / matching.people, -np.sort(-rows[matching.counted, CONFIDENCE])
        )

    @property
    def equal_error(self):
        """The index of the last point at which precision is no lower than recall."""
        return np.flatnonzero(self.precision >= self.recall)[-1]

    def recall_at(self, precision):
        return float(self.recall[self.precision >= precision].max(initial=0))


def result_rows(number, boxes, scores):
    return np.column_stack([np.full(len(boxes), number), np.full(len(boxes), -1), boxes, scores])


def plot(curves, title, path):
    figure = Figure(figsize=(6, 4), tight_layout=True)
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(100 - curve.precision, curve.recall, label=name)
    axes.plot((0, 100), (100, 0), ":", color="grey")
    axes.set(xlabel="100 - precision, %", ylabel="recall, %", xlim=(0, 70), ylim=(0, 100), title=title)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=100)
