"""Recall against false positives a frame (Klinger et al., Fig. 5)."""

from pathlib import Path

from matplotlib.figure import Figure

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.evaluation.figures import recall_curve
from pedbayes_ros.evaluation.matching import Matching


def plot_recall(curves: dict[str, tuple[Array, Matching]], title: str, path: Path) -> None:
    """Each curve is a confidence for each result row, and those rows' matching."""
    figure = Figure(figsize=(6, 4), tight_layout=True)
    axes = figure.subplots()
    lines = []
    for confidence, matching in curves.values():
        hits, false = recall_curve(confidence, matching)
        lines += axes.plot(false / max(matching.frames, 1), 100 * hits / max(matching.people, 1))
    axes.set(xlabel="false positives a frame", ylabel="recall, %", title=_verbatim(title), xlim=(0, 4), ylim=(0, 100))
    axes.grid(alpha=0.3)
    axes.legend(lines, [_verbatim(name) for name in curves], loc="lower right")
    figure.savefig(path, dpi=110)


def _verbatim(text: str) -> str:
    return text.replace("$", r"\$")
