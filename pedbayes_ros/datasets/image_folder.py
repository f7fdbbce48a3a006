"""A folder of images, in natural order."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.files import reading
from pedbayes_ros.datasets.ethz import frame_number
from pedbayes_ros.datasets.sequence import Shot, stamp_of
from pedbayes_ros.intake.encodings import decode_compressed

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".ppm", ".pgm", ".tif", ".tiff", ".webp"}


def image_files(folder: Path) -> list[Path]:
    def natural(path: Path) -> list[str | int]:
        return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", path.name.lower()))]

    files = (path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and not path.name.startswith("."))
    return sorted((path for path in files if path.is_file()), key=natural)


def read_image(path: Path) -> Array:
    with reading(path, "image"):
        return decode_compressed(path.read_bytes())


def numbered(files: list[Path]) -> tuple[dict[int, Path], list[Path]]:
    """The frames by number, and the strays. Names that do not count up, such as time stamps, are numbered from 1."""
    named = [(number, path) for path in files if (number := frame_number(path.stem)) is not None]
    if 2 * len(named) <= len(files):
        return dict(enumerate(files, 1)), []
    strays = [path for path in files if frame_number(path.stem) is None]
    steps = np.diff([float(number) for number, _ in named])
    if named[-1][0] < 1e8 and (len(steps) == 0 or (steps.min() >= 1 and np.median(steps) < 2)):
        return dict(named), strays
    return {number: path for number, (_, path) in enumerate(named, 1)}, strays


def folder_shots(files: dict[int, Path], fps: float) -> Iterator[Shot]:
    return (Shot(number, stamp_of(number, fps), partial(read_image, path)) for number, path in files.items())
