"""MOTChallenge: tables of numbers, and `seqinfo.ini`."""

import configparser
import csv
import math
from pathlib import Path

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.sequence import BOX, FRAME, Labels
from pedbayes_ros.datasets.text import read_text

FORM = "frame, id, left, top, width, height and up to 4 more"


def read_rows(path: Path) -> Array:
    """Rows of 7 to 10 columns. A missing seventh, the confidence, is 1."""
    rows, lines = _read_table(path, range(6, 11), FORM)
    wrong = (rows[:, FRAME] % 1 != 0) | (rows[:, FRAME] < 0) | (rows[:, BOX][:, 2:] < 0).any(axis=1)
    if wrong.any():
        raise InputError(f"{path}, line {lines[wrong.argmax()]}: a frame must be a whole number, and no size negative")
    return np.column_stack([rows, np.ones(len(rows))]) if rows.shape[1] == 6 else rows


def read_mot_labels(path: Path) -> Labels:
    positions = path.with_name("positions.txt")
    known = _read_table(positions, range(5, 6), "frame, id, x, y, z")[0] if positions.is_file() else None
    return Labels(read_rows(path), None, known)


def read_seqinfo(path: Path) -> tuple[str, float | None]:
    """The folder of images, and the frame rate."""
    info = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
    try:
        info.read_string(read_text(path), source=path.name)
        section = info[next((name for name in info if name.lower() == "sequence"), "DEFAULT")]
        fps = section.getfloat("frameRate")
    except (configparser.Error, ValueError) as error:
        raise InputError(f"{path}: {error}") from None
    if fps is not None and not 0 < fps < math.inf:
        raise InputError(f"{path}: frameRate must be above 0, not {fps}")
    return section.get("imDir", "img1"), fps


def _read_table(path: Path, widths: range, form: str) -> tuple[Array, list[int]]:
    rows: list[list[float]] = []
    lines = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        cells = _cells(line.strip())
        is_heading = not rows and not any(cell.lstrip("+-.")[:1].isdigit() for cell in cells)
        if not cells or is_heading or line.lstrip().startswith("#"):
            continue
        row = [_number(cell, f"{path}, line {number}") for cell in cells]
        if len(row) not in widths:
            raise InputError(f"{path}, line {number}: {len(row)} columns, but a row is {form}")
        if rows and len(row) != len(rows[0]):
            raise InputError(f"{path}, line {number}: {len(row)} columns, after rows of {len(rows[0])}")
        rows.append(row)
        lines.append(number)
    if not rows and len(read_text(path).strip().split("\n")) > 1:
        raise InputError(f"{path} holds text but no rows of numbers; a row is {form}")
    return np.array(rows, float).reshape(-1, len(rows[0]) if rows else widths[-1]), lines


def _cells(line: str) -> list[str]:
    """Where semicolons or tabs part the cells, a comma inside one is a decimal comma."""
    delimiter = next((mark for mark in ";\t," if mark in line.rstrip(";")), " ")
    if ",\t" in line:
        line, delimiter = line.replace("\t", ""), ","
    cells = next(csv.reader([line.rstrip(";")[:4096]], delimiter=delimiter, skipinitialspace=True), [])
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() if delimiter == "," else cell.strip().replace(",", ".") for cell in cells]


def _number(cell: str, place: str) -> float:
    try:
        value = float(cell)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{place}: {cell[:40]!r} is not a finite number")
    return value
