"""Stills in YOLO's format: a text file for each image, with a row for each object, in shares of the image's size."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import yaml

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import read_text, reading
from pedbayes_ros.datasets.image_folder import image_files
from pedbayes_ros.datasets.person_class import person_classes
from pedbayes_ros.datasets.still import Figure, Still, size_of

NAME_FILES = ("data.yaml", "dataset.yaml", "*.names", "classes.txt", "labels/classes.txt")
MOST_SHARE = 1.5  # tools let a box overhang a little. Beyond this, the numbers are pixels


def class_file(folder: Path) -> Path | None:
    return next((path for pattern in NAME_FILES for path in sorted(folder.glob(pattern))), None)


def read_yolo(folders: list[Path], classes: Path | None) -> list[Still]:
    """The images in `folders`. One without a text file shows nobody. With no list of classes, there must be only 0."""
    wanted = person_classes(_class_names(classes), classes) if classes else None
    stills = []
    for path in (path for folder in folders for path in image_files(folder)):
        size, labels = size_of(path), _labels_of(path)
        people = _read_labels(labels, size, wanted) if labels else []
        stills.append(Still(path, size, people, np.zeros((0, 4))))
    return stills


def _class_names(path: Path) -> Mapping[int, str]:
    if path.suffix.lower() not in (".yaml", ".yml"):
        return dict(enumerate(read_text(path).strip().splitlines()))
    with reading(path, "YAML file that lists the classes under `names`"):
        names = yaml.safe_load(read_text(path))["names"]
        return {int(n): name for n, name in names.items()} if isinstance(names, dict) else dict(enumerate(names))


def _labels_of(image: Path) -> Path | None:
    """Beside the image, or where the last `images` in its path is `labels`."""
    places = [image]
    for folder in image.parents:
        if folder.name.lower() == "images":
            places.append(folder.with_name("labels") / image.relative_to(folder))
    return next((path for place in places if (path := place.with_suffix(".txt")).is_file()), None)


def _read_labels(path: Path, size: tuple[int, int], wanted: set[int] | None) -> list[Figure]:
    people = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        with reading(f"{path}, line {number}", "YOLO label"):
            kind, *values = map(float, line.split())
            if wanted is None and kind != 0:
                raise InputError(f"it has class {kind:g}, and no data.yaml or classes.txt says which class is a person")
            if kind in (wanted or {0}):
                people.append(_figure(np.array(values), size))
    return people


def _figure(values: Array, size: tuple[int, int]) -> Figure:
    """From a box, perhaps with a score or COCO's keypoints after it, or from a polygon."""
    is_box = len(values) in (4, 5, 4 + 17 * 3)
    if not is_box and (len(values) < 6 or len(values) % 2):
        raise InputError("after the class must come a box's centre, width and height, or a polygon's corners")
    shares = values[:4] if is_box else values
    if not (np.abs(shares) <= MOST_SHARE).all() or (is_box and shares[2:].min() < 0):
        raise InputError("its numbers must be shares of the image's size, from 0 to 1")
    points = shares.reshape(-1, 2) * size
    if not is_box:
        return Figure(np.r_[points.min(axis=0), np.ptp(points, axis=0)], [points])
    keypoints = values[4:].reshape(17, 3) * (*size, 1) if len(values) > 5 and values[4:].any() else None
    return Figure(np.r_[points[0] - points[1] / 2, points[1]], keypoints=keypoints)
