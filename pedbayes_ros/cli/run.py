"""`pedbayes run`."""

import dataclasses
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from pedbayes_ros.cli.options import CAMERA, OVERWRITE, PATH, open_input, source_options
from pedbayes_ros.cli.stopping import uninterrupted
from pedbayes_ros.cli.tally import Tally, live_line
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.datasets.playback import Outside, play
from pedbayes_ros.datasets.source import SourceOptions
from pedbayes_ros.intake.placement import FrameSettings
from pedbayes_ros.output.drawing import Painter
from pedbayes_ros.output.result_files import FILE_NAMES, LINES, VIDEO, ResultFiles
from pedbayes_ros.output.staging import PARTIAL, folder_for_partial, staged
from pedbayes_ros.pipeline import Pipeline, Result

CUT_SHORT = f"The run was cut short. {LINES} lists the frames that it finished.\n"


@click.command()
@click.argument("address", metavar="INPUT")
@click.option("--out", required=True, type=PATH, help="The folder for the results.")
@CAMERA
@click.option("--model", type=PATH, help="A model from `pedbayes train`.")
@click.option("--detector", help="network (the default), hog, ism or onnx.")
@click.option("--detector-model", help="The ONNX file of the onnx detector.")
@click.option("--detections", type=PATH, help="Any detector's boxes, as MOTChallenge text, in place of our own.")
@click.option("--set", "assignments", metavar="NAME=VALUE", multiple=True, help="A setting; see docs/reference.md.")
@click.option(
    "--follow", metavar="ID", type=click.IntRange(min=0), help="Follow that id; 0 for the nearest person ahead."
)
@click.option("--video", is_flag=True, help=f"Also write {VIDEO}.")
@OVERWRITE
@source_options
def run(
    address: str,
    out: Path,
    camera: str,
    model: Path | None,
    detector: str | None,
    detector_model: str | None,
    detections: Path | None,
    assignments: tuple[str, ...],
    follow: int | None,
    video: bool,
    overwrite: bool,
    source: SourceOptions,
) -> None:
    """Process every frame of INPUT, and write the people found.

    A webcam or a stream runs until Ctrl-C, and prints its results as they come.
    """
    settings = _parse(assignments)
    if detector_model:
        settings |= {"detector": "onnx", "detector_model": detector_model}
    if detections or detector:
        settings["detector"] = "external" if detections else str(detector)
    if "depth" in settings:  # as the nodes take it
        source = dataclasses.replace(source, depth=settings.pop("depth"))
    loaded = load_model(model)
    pipeline, outside = Pipeline(loaded, settings, static=camera == "static"), _outside(detections)
    sequence, tally = open_input(address, source), Tally(pipeline)

    with staged(out, FILE_NAMES, overwrite) as scratch:
        (scratch / PARTIAL).write_text(CUT_SHORT)  # now, since a full disk would not take it
        files = ResultFiles(scratch, Painter(loaded) if video else None, has_target=follow is not None)
        frames = play(sequence, pipeline.admission, "running", FrameSettings.pick(settings))
        fault = _write(_results(frames, pipeline, outside, follow), files, tally, sequence.is_live)
        if not tally.numbers:
            raise InputError(fault or f"no frame of {sequence.path} was processed")
        if fault:
            out = folder_for_partial(out, FILE_NAMES)
        elif follow is not None and not pipeline.tracker.target.is_chosen and not sequence.is_live:
            raise InputError(f"--follow {follow}: no frame has such a person; a plain run's tracked.txt has the ids")
        elif outside and outside.by_frame and not source.frames and not outside.by_frame.keys() & set(tally.numbers):
            first = min(outside.by_frame)
            raise InputError(f"{detections} has no row for any frame of {address}: its first is {first}")
        else:
            (scratch / PARTIAL).unlink()

    for line in (*loaded.notes, *tally.summary()):
        click.echo(line, err=True)
    summary = f"{len(tally.numbers)} frames, {tally.validated} validated boxes: {out}"
    if fault:
        sys.exit(f"pedbayes: {fault}, so the results are partial: {summary}")
    click.echo(summary)


def _outside(detections: Path | None) -> Outside | None:
    outside = Outside(detections) if detections else None
    if outside and not outside.by_frame:
        click.echo(f"{detections} holds no detections, so nobody will be found", err=True)
    return outside


def _results(
    frames: Iterator[tuple[int, Frame]], pipeline: Pipeline, outside: Outside | None, follow: int | None
) -> Iterator[tuple[int, Frame, Result]]:
    """The target is followed from the first frame that has them."""
    for number, frame in frames:
        result = pipeline.update(frame, outside.of(number) if outside else None)
        ids = result.tracked.id.tolist()
        if follow is not None and not pipeline.tracker.target.is_chosen and (follow in ids or (ids and not follow)):
            result = dataclasses.replace(result, target=pipeline.tracker.follow(follow))
        yield number, frame, result


def _write(results: Iterator[tuple[int, Frame, Result]], files: ResultFiles, tally: Tally, is_live: bool) -> str:
    """Why it has not reached the end; or "". For a live source, Ctrl-C is the end."""
    try:
        with files:
            for number, frame, result in results:
                with uninterrupted():
                    files.add(number, frame, result)
                    tally.add(number, frame, result)
                if is_live:
                    click.echo(live_line(number, result))
    except (KeyboardInterrupt, BrokenPipeError):
        return "" if is_live else "stopped"
    except (InputError, OSError) as error:
        return str(error)
    return ""


def _parse(assignments: tuple[str, ...]) -> dict[str, str]:
    for assignment in assignments:
        if "=" not in assignment:
            raise InputError(f"--set takes NAME=VALUE, not {assignment!r}")
    return {name.strip(): value.strip() for name, _, value in (text.partition("=") for text in assignments)}
