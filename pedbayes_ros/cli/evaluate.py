"""`pedbayes eval`."""

import json
from pathlib import Path

import click
import numpy as np

from pedbayes_ros.cli.options import OVERWRITE, PATH, source_options
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import read_text, reading
from pedbayes_ros.datasets.bag_files import is_bag
from pedbayes_ros.datasets.mot import read_boxes
from pedbayes_ros.datasets.recorded import read_recorded
from pedbayes_ros.datasets.sequence import CONFIDENCE, FRAME, ID
from pedbayes_ros.datasets.source import SourceOptions, open_sequence, read_labels
from pedbayes_ros.evaluation import figures
from pedbayes_ros.evaluation.identity import can_score_ids
from pedbayes_ros.evaluation.matching import match
from pedbayes_ros.output.records import mot_row, records
from pedbayes_ros.output.result_files import LINES
from pedbayes_ros.output.staging import staged

LEAST_SPAN = 0.9  # a table that spans less of the frames is of a part of them, and has not merely found nobody


@click.command("eval")
@click.argument("path", metavar="INPUT", type=PATH)
@click.argument("result", type=PATH)
@click.option("--topic", default="validated", show_default=True, help="Which of our topics to score, in a bag.")
@click.option("--plot", type=PATH, help="Draw recall against false positives a frame, as PNG, SVG or PDF.")
@OVERWRITE
@source_options
def evaluate(path: Path, result: Path, topic: str, plot: Path | None, overwrite: bool, source: SourceOptions) -> None:
    """Score RESULT against the labels of INPUT, and print JSON.

    RESULT is a MOTChallenge text file; a folder from `pedbayes run`, whose validated.txt is then read; or a bag in
    which our topics were recorded.
    """
    sequence = open_sequence(path, source)
    labels = read_labels(sequence)
    labelled = {shot.number: shot.stamp_ns for shot in sequence.shots() if labels.covers(shot.number)}
    if not labelled:
        raise InputError(f"{sequence.labels_file} labels none of the frames of {path}")
    if is_bag(result):
        rows, frames = _from_bag(result, topic, labelled)
    else:
        rows, frames = _from_table(result / "validated.txt" if result.is_dir() else result, list(labelled), source)
    if not frames:
        raise InputError(
            f"{result} has no row for frames {min(labelled)} to {max(labelled)}: is it this input's result?"
        )

    if len(frames) < len(labelled):
        covered = f"{len(frames)} of the {len(labelled)} labelled frames, from {frames[0]} to {frames[-1]}"
        click.echo(f"{result} covers {covered}, and only those are scored", err=True)
    if not figures.are_probabilities(rows[:, CONFIDENCE]):
        click.echo(
            "the calibration error and the Brier score are left out, as the scores are not from 0 to 1", err=True
        )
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


def _from_bag(path: Path, topic: str, stamps_ns: dict[int, int]) -> tuple[Array, list[int]]:
    """The rows, and the frames that were answered."""
    recorded = read_recorded(path, topic)
    found = {number: recorded[stamp_ns] for number, stamp_ns in stamps_ns.items() if stamp_ns in recorded}
    rows = [mot_row(number, record) for number, detections in found.items() for record in records(detections)]
    return np.array(rows, float).reshape(-1, 10), list(found)


def _from_table(path: Path, labelled: list[int], source: SourceOptions) -> tuple[Array, list[int]]:
    """The rows, and the frames that were processed. Our own results list them. Of others, --frames can tell."""
    rows, lines = read_boxes(path), path.with_name(LINES)
    if lines.is_file():
        with reading(lines, "file of JSON lines, each with a frame"):
            processed = {json.loads(line)["frame"] for line in read_text(lines).splitlines() if line.strip()}
        return rows, [number for number in labelled if number in processed]
    if not len(rows):
        return rows, labelled
    spanned = [number for number in labelled if rows[:, FRAME].min() <= number <= rows[:, FRAME].max()]
    is_whole = len(spanned) >= LEAST_SPAN * len(labelled) or (source.frames and spanned)
    return rows, labelled if is_whole else spanned
