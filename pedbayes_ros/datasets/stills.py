"""Tells a set of labelled stills from a sequence, and opens it."""

import re
from pathlib import Path

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.coco import read_coco
from pedbayes_ros.datasets.still import Still
from pedbayes_ros.datasets.yolo import class_file, read_yolo

SEQUENCE_LABELS = ("gt/gt.txt", "*.idl")
COCO_FILES = ("*.json", "annotations/*.json", "*/_annotations.coco.json")
KEPT_BACK = re.compile(r"(.*_)?(val|valid|validation|test)\d*", re.IGNORECASE)


def holds_stills(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix.lower() in (".json", ".yaml", ".yml")
    if any(_matches(path, SEQUENCE_LABELS)):
        return False
    return _is_yolo(path) or any(_matches(path, COCO_FILES))


def open_stills(path: Path) -> list[Still]:
    """Of a folder that has parts for validation or testing, those are left out."""
    if path.suffix.lower() == ".json":
        stills = read_coco(path)
    elif not path.is_dir():
        stills = read_yolo(_training_folders(path.parent), path)
    elif _is_yolo(path):
        stills = read_yolo(_training_folders(path), class_file(path) or class_file(path.resolve().parent))
    else:
        stills = read_coco(_training_file(path))
    if not stills:
        raise InputError(f"{path} holds no images to learn from")
    return stills


def _matches(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))]


def _is_yolo(folder: Path) -> bool:
    return bool(class_file(folder) or _matches(folder, ("labels/", "*/labels/")))


def _is_for_training(path: Path, root: Path) -> bool:
    names = [Path(part).stem for part in path.relative_to(root).parts]
    return not any(KEPT_BACK.fullmatch(name) or name.startswith((".", "__MACOSX")) for name in names)


def _training_folders(root: Path) -> list[Path]:
    return [folder for folder in sorted(root.glob("**/")) if _is_for_training(folder, root)]


def _training_file(root: Path) -> Path:
    files = _matches(root, COCO_FILES)
    files = [file for file in files if _is_for_training(file, root)] or files
    if len(files) > 1:
        raise InputError(f"{root} holds several COCO files, so name one: {', '.join(map(str, files))}")
    return files[0]
