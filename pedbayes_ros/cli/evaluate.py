"""`pedbayes eval`."""

import json
from pathlib import Path

import click

from pedbayes_ros.cli.options import OVERWRITE, PATH, source_options
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.mot import read_rows
from pedbayes_ros.datasets.sequence import CONFIDENCE, FRAME, ID
from pedbayes_ros.datasets.source import SourceOptions, open_sequence, read_labels
from pedbayes_ros.evaluation import figures
from pedbayes_ros.evaluation.identity import can_score_ids
from pedbayes_ros.evaluation.matching import match
from pedbayes_ros.output.staging import staged


@click.command("eval")
@click.argument("path", metavar="INPUT", type=PATH)
@click.argument("result", type=PATH)
@click.option("--plot", type=PATH, help="Draw recall against false positives a frame, as PNG, SVG or PDF.")
@OVERWRITE
@source_options
def evaluate(path: Path, result: Path, plot: Path | None, overwrite: bool, source: SourceOptions) -> None:
    """Score RESULT against the labels of INPUT, and print JSON.

    RESULT is a MOTChallenge text file, or a folder from `pedbayes run`, whose validated.txt is then read.
    """
    sequence = open_sequence(path, source)
    labels, rows = read_labels(sequence), read_rows(result / "validated.txt" if result.is_dir() else result)
    frames = [shot.number for shot in sequence.shots() if labels.covers(shot.number)]
    if not frames:
        raise InputError(f"{sequence.labels_file} labels none of the frames of {path}")
    if len(rows) and not set(rows[:, FRAME].tolist()) & set(frames):
        raise InputError(f"{result} has no row for frames {frames[0]} to {frames[-1]}: is it this input's result?")
    if (rows[:, ID] > 0).any() and not can_score_ids():
        click.echo("HOTA and IDF1 are left out; they need: pip install --no-deps trackeval", err=True)
    if plot:
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise InputError(f"--plot {plot} must end in .png, .svg or .pdf")
        from pedbayes_ros.evaluation.plots import plot_recall

        with staged(plot.parent, [plot.name], overwrite) as scratch:
            curves = {result.name: (rows[:, CONFIDENCE], match(labels, rows, frames))}
            plot_recall(curves, sequence.name, scratch / plot.name)
    click.echo(json.dumps(figures.evaluate(labels, rows, frames), indent=1))
