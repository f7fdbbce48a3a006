"""ETHZ's `.idl` labels: a quoted image name, then boxes by two opposite corners, each perhaps with a score."""

import re
from pathlib import Path

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import read_text
from pedbayes_ros.datasets.sequence import Labels

FPS = 14.0
IMAGE_NAME = re.compile(r"image_(\d{8})(?:_\d)?")
_NUMBER = r"\s*([-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)\s*"
_BOX = re.compile(rf"\({_NUMBER},{_NUMBER},{_NUMBER},{_NUMBER}\)(?:\s*:{_NUMBER})?")
_ENTRY = re.compile(r'\s*"([^"]*)"([^"]*)')


def frame_number(stem: str) -> int | None:
    """The number in an image's name. ETHZ's names end in the camera's number, which is not it."""
    found = IMAGE_NAME.fullmatch(stem) or re.search(r"(\d+)\D*$", stem)
    return int(found[1]) if found else None


def read_idl(path: Path) -> Labels:
    text = read_text(path)
    rows: list[tuple[float, ...]] = []
    frames, at = set(), 0
    while text[at:].strip():
        entry = _ENTRY.match(text, at)
        number = frame_number(Path(entry[1].replace("\\", "/")).stem) if entry else None
        if entry is None or number is None or _BOX.sub("", entry[2]).strip(":;,. \t\n"):
            line = text.count("\n", 0, len(text) - len(text[at:].lstrip())) + 1
            raise InputError(f'{path}, line {line}: expected "a numbered image": (x1, y1, x2, y2), ...;')
        frames.add(number)
        for box in _BOX.findall(entry[2]):
            x1, y1, x2, y2 = map(float, box[:4])
            rows.append((number, -1, min(x1, x2), min(y1, y2), abs(x2 - x1), abs(y2 - y1)))
        at = entry.end()
    return Labels.of_boxes(rows, frames)
