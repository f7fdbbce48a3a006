"""The options that several commands share."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from pedbayes_ros.datasets.sequence import Sequence
from pedbayes_ros.datasets.source import SourceOptions, open_sequence

PATH = click.Path(path_type=Path)
CAMERA = click.option(
    "--camera",
    type=click.Choice(["moving", "static"]),
    default="moving",
    help="`static` adds foreground evidence. The default, `moving`, is right for any camera.",
)
OVERWRITE = click.option("--overwrite", is_flag=True, help="Replace earlier output.")


def positive(_context: click.Context, _parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter("it must be above 0")
    return value


def _frame_range(_context: click.Context, _parameter: click.Parameter, text: str | None) -> range | None:
    if text is None:
        return None
    try:
        first, last = text.split(":")
        frames = range(int(first or 0), int(last or 10**9) + 1)
    except ValueError:
        frames = range(0)
    if not frames:
        raise click.BadParameter("write FIRST:LAST, such as 1:100; both are included, and either may be left out")
    return frames


def source_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options of an INPUT, and hands them to the command as `source`."""

    @click.option("--frames", metavar="A:B", callback=_frame_range, help="Only frames A to B, by the input's numbers.")
    @click.option("--fps", type=float, callback=positive, help="The frame rate of images or a video.")
    @click.option("--labels", type=PATH, help="MOTChallenge text, an ETHZ .idl or a CAVIAR .xml.")
    @click.option("--camera-info", type=PATH, help="A calibration from ROS, OpenCV, Kalibr or ETHZ.")
    @click.option("--image-topic", help="The topic to read from a bag that has several.")
    @click.option("--depth", metavar="TOPIC", help="A bag's depth images, aligned with its colour images.")
    @functools.wraps(command)
    def with_source(**values: Any) -> None:
        source = SourceOptions(**{name: values.pop(name) for name in SourceOptions.__dataclass_fields__})
        command(source=source, **values)

    return with_source


def open_input(path: Path | str, source: SourceOptions) -> Sequence:
    sequence = open_sequence(path, source)
    for note in sequence.notes:
        click.echo(note, err=True)
    return sequence
