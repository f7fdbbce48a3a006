"""`pedbayes video`."""

from contextlib import closing
from pathlib import Path

import click

from pedbayes_ros.cli.options import OVERWRITE, PATH, open_input, source_options
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.core.people import People
from pedbayes_ros.datasets.playback import with_progress
from pedbayes_ros.datasets.recorded import read_recorded
from pedbayes_ros.datasets.source import SourceOptions
from pedbayes_ros.intake.admission import upright
from pedbayes_ros.output.drawing import Painter
from pedbayes_ros.output.staging import staged
from pedbayes_ros.output.video import VideoFile


@click.command()
@click.argument("path", metavar="INPUT", type=PATH)
@click.argument("recording", type=PATH, required=False)
@click.option("--out", required=True, type=PATH, help="The MP4 file to write.")
@click.option("--topic", default="tracked", show_default=True, help="Which of our topics to draw.")
@OVERWRITE
@source_options
def video(path: Path, recording: Path | None, out: Path, topic: str, overwrite: bool, source: SourceOptions) -> None:
    """Draw what the nodes published on the pictures of INPUT.

    RECORDING is a bag of our topics. It is INPUT itself, if left out.
    """
    sequence, results = open_input(path, source), read_recorded(recording or path, topic)
    painter, count = Painter(load_model()), 0
    with staged(out.parent, [out.name], overwrite) as scratch, closing(VideoFile(scratch / out.name)) as film:
        for shot in with_progress(sequence, "drawing"):
            if (tracked := results.get(shot.stamp_ns)) is not None:
                image, view = shot.read(), tracked.scene.view
                frame = Frame(image if sequence.is_admitted else upright(image, view), tracked.scene)
                film.add(painter.paint(frame, tracked, People.among(tracked)), shot.stamp_ns)
                count += 1
        if not count:
            raise InputError(f"no message on {topic} has the stamp of a frame of {path}: is it this input's recording?")
    click.echo(f"{count} frames: {out}")
