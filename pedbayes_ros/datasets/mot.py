"""MOTChallenge: tables of numbers, and `seqinfo.ini`."""

import configparser
import csv
import math
from pathlib import Path

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import read_text, reading
from pedbayes_ros.datasets.person_class import person_classes
from pedbayes_ros.datasets.sequence import BOX, CLASS, FRAME, VISIBILITY, Labels
from pedbayes_ros.output.result_files import LINES

FORM = "frame, id, left, top, width, height and up to 4 more"
PERSON, DISTRACTOR = 1, 8  # MOT16's classes
LOOKALIKE_NAMES = ("person on vehicle", "static person", "distractor", "reflection", "crowd")


def read_rows(path: Path) -> Array:
    """Rows of 7 to 10 columns. A missing seventh, the confidence, is 1."""
    rows, lines = _read_table(path, range(6, 11), FORM)
    wrong = (rows[:, FRAME] % 1 != 0) | (rows[:, FRAME] < 0) | (rows[:, BOX][:, 2:] < 0).any(axis=1)
    if wrong.any():
        raise InputError(f"{path}, line {lines[wrong.argmax()]}: a frame must be a whole number, and no size negative")
    return np.column_stack([rows, np.ones(len(rows))]) if rows.shape[1] == 6 else rows


def read_boxes(path: Path) -> Array:
    """Rows whose pixels count from 0, as those of our own result files do.

    MOTChallenge's count from 1. Normalised boxes have none.
    """
    rows = read_rows(path)
    if not path.with_name(LINES).is_file() and (rows[:, BOX] > 2).any():
        rows[:, BOX][:, :2] -= 1
    return rows


def read_mot_labels(path: Path) -> Labels:
    positions = path.with_name("positions.txt")
    known = _read_table(positions, range(5, 6), "frame, id, x, y, z")[0] if positions.is_file() else None
    rows = read_boxes(path)
    if rows.shape[1] == 9:
        rows = _with_own_classes(rows, path.with_name("labels.txt"), path)
    return Labels(rows, None, known)


def _with_own_classes(rows: Array, class_list: Path, path: Path) -> Array:
    """A class is a line of the tool's list, if there is one. What is -1 is not known, and so no reason to ignore."""
    is_unknown = rows[:, CLASS] == -1
    rows[rows[:, VISIBILITY] < 0, VISIBILITY] = 1
    if class_list.is_file() and class_list != path:
        names = dict(enumerate((line.strip() for line in read_text(class_list).strip().split("\n")), 1))
        lookalikes = [number for number, name in names.items() if name.lower().replace("_", " ") in LOOKALIKE_NAMES]
        is_person = np.isin(rows[:, CLASS], list(person_classes(names, class_list)))
        is_lookalike = np.isin(rows[:, CLASS], lookalikes)
        rows[:, CLASS] = np.where(is_person | is_unknown, PERSON, DISTRACTOR)
        return rows[is_person | is_unknown | is_lookalike]
    rows[is_unknown, CLASS] = PERSON
    return rows


def read_seqinfo(path: Path) -> tuple[str, float | None]:
    """The folder of images, and the frame rate."""
    info = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
    with reading(path, "seqinfo.ini with a frameRate that is a number"):
        info.read_string(read_text(path), source=path.name)
        section = info[next((name for name in info if name.lower() == "sequence"), "DEFAULT")]
        fps = section.getfloat("frameRate")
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
