"""`pedbayes run`."""

import dataclasses
from collections import Counter
from pathlib import Path

import click

from pedbayes_ros.cli.options import CAMERA, OVERWRITE, PATH, open_input, source_options
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.core.scene import GroundSource
from pedbayes_ros.datasets.playback import Outside, play
from pedbayes_ros.datasets.source import SourceOptions
from pedbayes_ros.intake.placement import FrameSettings
from pedbayes_ros.output.drawing import Painter
from pedbayes_ros.output.result_files import VIDEO, ResultFiles, file_names
from pedbayes_ros.output.staging import staged
from pedbayes_ros.pipeline import Pipeline, Result


@click.command()
@click.argument("path", metavar="INPUT", type=PATH)
@click.option("--out", required=True, type=PATH, help="The folder for the results.")
@CAMERA
@click.option("--model", type=PATH, help="A model from `pedbayes train`.")
@click.option("--detector", help="hog (the default), ism or onnx.")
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
    path: Path,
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
    """Process every frame of INPUT, and write the people found."""
    settings = _parse(assignments)
    if detector_model:
        settings |= {"detector": "onnx", "detector_model": detector_model}
    if detections or detector:
        settings["detector"] = "external" if detections else str(detector)
    if "depth" in settings:  # as the nodes take it
        source = dataclasses.replace(source, depth=settings.pop("depth"))
    sequence = open_input(path, source)
    loaded = load_model(model)
    pipeline = Pipeline(loaded, settings, static=camera == "static")
    outside = Outside(detections) if detections else None
    if outside and not outside.by_frame:
        click.echo(f"{detections} holds no detections, so nobody will be found", err=True)
    with staged(out, file_names(video), overwrite) as scratch:
        tally = Counter[str]()
        with ResultFiles(scratch, Painter(loaded) if video else None, has_target=follow is not None) as files:
            for number, frame in play(sequence, pipeline.admission, "running", FrameSettings.pick(settings)):
                result = pipeline.update(frame, outside.of(number) if outside else None)
                if follow is not None and not pipeline.tracker.target.is_chosen:
                    result = _with_target(result, pipeline, follow)
                files.add(number, frame, result)
                tally.update(_remarks(frame, result, pipeline))
                tally["with detections"] += bool(outside and number in outside.by_frame)
        if follow is not None and not pipeline.tracker.target.is_chosen:
            raise InputError(
                f"--follow {follow}: no frame has such a person; the ids are in tracked.txt of a plain run"
            )
        if outside and outside.by_frame and not tally["with detections"] and not source.frames:
            raise InputError(f"{detections} has no row for any frame of {path}: its first is {min(outside.by_frame)}")
    for note in (*loaded.notes, *pipeline.detector.notes):
        click.echo(note, err=True)
    if jumps := pipeline.detector.surveyor.odometer.jumps:
        click.echo(f"tf jumped {jumps} times, and the background's flow bridged that", err=True)
    for remark, count in tally.items():
        if count and remark not in ("frames", "validated", "with detections"):
            click.echo(f"{count} of {tally['frames']} frames {remark}", err=True)
    click.echo(f"{tally['frames']} frames, {tally['validated']} validated boxes: {out}")


def _parse(assignments: tuple[str, ...]) -> dict[str, str]:
    for assignment in assignments:
        if "=" not in assignment:
            raise InputError(f"--set takes NAME=VALUE, not {assignment!r}")
    return {name.strip(): value.strip() for name, _, value in (text.partition("=") for text in assignments)}


def _with_target(result: Result, pipeline: Pipeline, person: int) -> Result:
    """Follows them from the first frame that has them."""
    ids = result.tracked.id.tolist()
    return (
        dataclasses.replace(result, target=pipeline.tracker.follow(person))
        if person in ids or (ids and not person)
        else result
    )


def _remarks(frame: Frame, result: Result, pipeline: Pipeline) -> Counter[str]:
    """What is counted of a frame, in words that follow "3 of 10 frames"."""
    admission, remarks = pipeline.admission, Counter(frames=1, validated=len(result.validated))
    if admission.blindness:
        remarks[f"are blind: the picture is {admission.blindness}"] = 1
    if frame.scene.camera is None:
        remarks[f"have no positions: {admission.calibration_problem}; --camera-info FILE gives one"] = 1
    if frame.placement.problem:
        remarks[f"have their people in the camera's frame, and its motion from flow: {frame.placement.problem}"] = 1
    if result.scored.scene.ground.source == GroundSource.PEOPLE_AGAINST_MOUNT:
        remarks["show people who contradict the given mount, which is then ignored: measure it again"] = 1
    if pipeline.tracker.target.is_chosen and not result.target:
        remarks["have lost the target"] = 1
    return remarks
