"""`pedbayes run`."""

import json
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import click

from pedbayes_ros.cli.options import CAMERA, OVERWRITE, PATH, open_input, source_options
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.core.scene import GroundSource
from pedbayes_ros.datasets.playback import Outside, play
from pedbayes_ros.datasets.sequence import Sequence
from pedbayes_ros.datasets.source import SourceOptions
from pedbayes_ros.output.drawing import Painter
from pedbayes_ros.output.records import mot_row, records
from pedbayes_ros.output.staging import staged
from pedbayes_ros.output.video import VideoFile
from pedbayes_ros.pipeline import Pipeline

TABLES = ("scored", "validated", "tracked")
LINES, VIDEO = "pedestrians.jsonl", "annotated.mp4"
ROW = "{:d},{:d},{:.3f},{:.3f},{:.3f},{:.3f},{:.6f},{:.6g},{:.6g},{:.6g}\n"


@click.command()
@click.argument("path", metavar="INPUT", type=PATH)
@click.option("--out", required=True, type=PATH, help="The folder for the results.")
@CAMERA
@click.option("--model", type=PATH, help="A model from `pedbayes train`.")
@click.option("--detector", help="hog (the default), ism or onnx.")
@click.option("--detector-model", help="The ONNX file of the onnx detector.")
@click.option("--detections", type=PATH, help="Any detector's boxes, as MOTChallenge text, in place of our own.")
@click.option("--set", "assignments", metavar="NAME=VALUE", multiple=True, help="A setting; see docs/reference.md.")
@click.option("--video", is_flag=True, help=f"Also write {VIDEO}.")
@OVERWRITE
@source_options
def run(
    path: Path,
    out: Path,
    camera: str,
    model: Path | None,
    detector: str | None,
    detector_model: str | None,
    detections: Path | None,
    assignments: tuple[str, ...],
    video: bool,
    overwrite: bool,
    source: SourceOptions,
) -> None:
    """Process every frame of INPUT, and write the people found."""
    settings = _parse(assignments)
    if detector_model:
        settings |= {"detector": "onnx", "detector_model": detector_model}
    if detections or detector:
        settings["detector"] = "external" if detections else str(detector)
    sequence = open_input(path, source)
    loaded = load_model(model)
    pipeline = Pipeline(loaded, settings, static=camera == "static")
    outside = Outside(detections) if detections else None
    if outside and not outside.by_frame:
        click.echo(f"{detections} holds no detections, so nobody will be found", err=True)
    names = [f"{table}.txt" for table in TABLES] + [LINES] + [VIDEO] * video
    with staged(out, names, overwrite) as scratch:
        tally = _write_results(sequence, pipeline, outside, scratch, video)
        if outside and outside.by_frame and not tally["with detections"] and not source.frames:
            raise InputError(f"{detections} has no row for any frame of {path}: its first is {min(outside.by_frame)}")
    for note in (*loaded.notes, *pipeline.detector.notes):
        click.echo(note, err=True)
    for remark, count in tally.items():
        if count and remark not in ("frames", "validated", "with detections"):
            click.echo(f"{count} of {tally['frames']} frames {remark}", err=True)
    click.echo(f"{tally['frames']} frames, {tally['validated']} validated boxes: {out}")


def _parse(assignments: tuple[str, ...]) -> dict[str, str]:
    for assignment in assignments:
        if "=" not in assignment:
            raise InputError(f"--set takes NAME=VALUE, not {assignment!r}")
    return {name.strip(): value.strip() for name, _, value in (text.partition("=") for text in assignments)}


def _write_results(
    sequence: Sequence, pipeline: Pipeline, outside: Outside | None, folder: Path, video: bool
) -> Counter[str]:
    tally: Counter[str] = Counter()
    admission, painter = pipeline.admission, Painter()
    with ExitStack() as files:
        tables = {name: files.enter_context((folder / f"{name}.txt").open("w")) for name in TABLES}
        lines, film = (
            files.enter_context((folder / LINES).open("w")),
            files.enter_context(closing(VideoFile(folder / VIDEO))),
        )
        for number, frame in play(sequence, admission, "running"):
            result = pipeline.update(frame, outside.of(number) if outside else None)
            found = {name: records(getattr(result, name)) for name in TABLES}
            for name, table in tables.items():
                table.writelines(ROW.format(*mot_row(number, record)) for record in found[name])
            line = {"frame": number, "stamp": frame.scene.stamp_ns / 1e9, "status": frame.scene.status.name}
            print(json.dumps(line | {name: found[name] for name in ("validated", "tracked")}), file=lines)
            if video:
                outlines = pipeline.tracker.outlines(frame, result.tracked)
                film.add(painter.paint(frame.image, result.tracked, outlines), frame.scene.stamp_ns)
            tally.update({"frames": 1, "validated": len(result.validated)})
            tally["with detections"] += bool(outside and number in outside.by_frame)
            tally[f"are blind: the picture is {admission.blindness}"] += bool(admission.blindness)
            problem = admission.calibration_problem if frame.scene.camera is None else ""
            tally[f"have no positions: {problem}; --camera-info FILE gives one"] += bool(problem)
            contradicted = result.scored.scene.ground.source == GroundSource.PEOPLE_AGAINST_MOUNT
            tally["show people who contradict the given mount, which is then ignored: measure it again"] += contradicted
    return tally
