"""CAVIAR's CVML labels. Its frames and ids count from 0; ids are raised by one, as 0 means "no id" here."""

import re
from pathlib import Path

from defusedxml import ElementTree

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import reading
from pedbayes_ros.datasets.sequence import Labels

FPS = 25.0
SIZE = (384, 288)


def clip_name(path: Path) -> str | None:
    """The clip that a CVML file labels, or None for other XML."""
    with path.open("rb") as file:
        found = re.search(rb'<dataset\s+name="([^"]*)"', file.read(4096))
    return found[1].decode("ascii", "replace") if found else None


def read_cvml(path: Path) -> Labels:
    rows: list[tuple[float, ...]] = []
    frames = set()
    with reading(path, "CVML file"):
        for frame in ElementTree.parse(path).iterfind("frame"):
            number = int(frame.attrib["number"])
            frames.add(number)
            for person in frame.iterfind("objectlist/object[box]"):
                x, y, width, height = (float(person.find("box").attrib[name]) for name in ("xc", "yc", "w", "h"))
                rows.append((number, int(person.attrib["id"]) + 1, x - width / 2, y - height / 2, width, height))
    if not frames:
        raise InputError(f"{path} is not CVML: it has no <frame>")
    return Labels.of_boxes(rows, frames)
