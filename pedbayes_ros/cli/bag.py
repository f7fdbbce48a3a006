"""`pedbayes bag`."""

from pathlib import Path

import click

from pedbayes_ros.cli.options import OVERWRITE, PATH, open_input, source_options
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.bag import write_bag
from pedbayes_ros.datasets.playback import with_progress
from pedbayes_ros.datasets.source import SourceOptions
from pedbayes_ros.output.staging import staged


@click.command()
@click.argument("path", metavar="INPUT", type=PATH)
@click.option("--out", required=True, type=PATH, help="The bag's folder.")
@OVERWRITE
@source_options
def bag(path: Path, out: Path, overwrite: bool, source: SourceOptions) -> None:
    """Write INPUT as a ROS 2 bag of /camera/image_raw and /camera/camera_info."""
    sequence, out = open_input(path, source), out.resolve()
    if path.resolve().is_relative_to(out):
        raise InputError(f"--out {out} would replace the input itself")
    with staged(out.parent, [out.name], overwrite) as scratch:
        write_bag(scratch / out.name, with_progress(sequence, "writing"))
    click.echo(f"wrote {out}")
