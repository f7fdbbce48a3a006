"""Stills in COCO's format: one JSON file that lists images and annotations."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import read_text, reading
from pedbayes_ros.datasets.person_class import person_classes
from pedbayes_ros.datasets.still import Figure, Still, size_of


def read_coco(path: Path) -> list[Still]:
    with reading(path, "JSON file in COCO's format"):
        content = json.loads(read_text(path))
        names = {category["id"]: category["name"] for category in content["categories"]}
        wanted = person_classes(names, path)
        annotations: dict[Any, list[dict[str, Any]]] = {image["id"]: [] for image in content["images"]}
        for annotation in content["annotations"]:
            if annotation["image_id"] not in annotations or annotation["category_id"] not in names:
                raise InputError(f"the annotation {annotation.get('id')} has an image or a class that is not listed")
            if annotation["category_id"] in wanted:
                annotations[annotation["image_id"]].append(annotation)
        return [_still(path, image, annotations[image["id"]]) for image in content["images"]]


def _still(path: Path, image: dict[str, Any], annotations: list[dict[str, Any]]) -> Still:
    people = [_figure(annotation) for annotation in annotations if not _is_crowd(annotation)]
    crowds = [annotation["bbox"] for annotation in annotations if _is_crowd(annotation)]
    file = _image_file(path, image["file_name"])
    size = size_of(file)
    stated = int(image.get("width") or size[0]), int(image.get("height") or size[1])
    if stated != size:
        raise InputError(f"{file} is {size[0]}x{size[1]}, but {path} labels it as {stated[0]}x{stated[1]}")
    weight = float(image.get("sampling_weight", 1))
    if not 0 < weight < np.inf:
        raise InputError(f"the sampling_weight of {file.name} must be above 0")
    return Still(file, size, people, np.array(crowds, float).reshape(-1, 4), weight)


def _is_crowd(annotation: dict[str, Any]) -> bool:
    return bool(int(annotation.get("iscrowd") or 0))


def _figure(annotation: dict[str, Any]) -> Figure:
    box = np.array(annotation["bbox"], float).reshape(4)
    if not np.isfinite(box).all() or box[2:].min() < 0 or 0 < np.abs(box).max() <= 1:
        raise InputError(f"the bbox {annotation['bbox']} is not a left, top, width and height in pixels")
    silhouette = annotation.get("segmentation")
    polygons = silhouette if isinstance(silhouette, list) else []  # a run-length code is left unread
    keypoints = np.array(annotation.get("keypoints", ()), float)
    return Figure(
        box,
        [np.array(polygon, float).reshape(-1, 2) for polygon in polygons if len(polygon) >= 6],
        keypoints.reshape(17, 3) if keypoints.size == 17 * 3 and keypoints.any() else None,
    )


def _image_file(path: Path, name: str) -> Path:
    """Roboflow puts images beside the file, CVAT in `images/SUBSET/`, and COCO itself in `SUBSET/`."""
    subset = path.stem.rpartition("_")[2]
    root = path.parent.parent
    folders = [path.parent, path.parent / "images", root / subset, root / "images" / subset, root / "images"]
    for folder in folders:
        if (file := folder / name.replace("\\", "/")).is_file():
            return file
    raise InputError(f"{path} lists the image {name}, which is in none of {', '.join(map(str, folders))}")
