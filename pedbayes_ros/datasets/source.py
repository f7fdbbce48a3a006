"""Tells what kind of input a path is, and opens it with the user's options applied."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets import bag, caviar, ethz, mot, video
from pedbayes_ros.datasets.camera_yaml import read_camera_yaml
from pedbayes_ros.datasets.image_folder import SUFFIXES, folder_shots, image_files, numbered
from pedbayes_ros.datasets.sequence import Labels, Sequence, Shot

ASSUMED_FPS = 15.0


@dataclass(frozen=True)
class SourceOptions:
    frames: range | None = None
    fps: float | None = None
    labels: Path | None = None
    camera_info: Path | None = None
    image_topic: str | None = None
    depth: str | None = None


def open_sequence(path: Path, options: SourceOptions | None = None) -> Sequence:
    options = options or SourceOptions()
    sequence = _open(path, options)
    calibration = options.camera_info or _first(path if path.is_dir() else path.parent, "camera.yaml")
    info = read_camera_yaml(calibration) if calibration else None

    def shots() -> Iterator[Shot]:
        found = False
        for shot in sequence.shots():
            if options.frames and shot.number >= options.frames.stop:
                break
            if options.frames is None or shot.number in options.frames:
                found = True
                yield shot if shot.info and not options.camera_info else dataclasses.replace(shot, info=info)
        if not found:
            raise InputError(f"{path} has no frames in the range that --frames gives")

    length = min(sequence.length, len(options.frames)) if options.frames and sequence.length else sequence.length
    return dataclasses.replace(sequence, shots=shots, length=length, labels_file=options.labels or sequence.labels_file)


def read_labels(sequence: Sequence) -> Labels:
    if sequence.labels_file is None:
        raise InputError(f"{sequence.path} has no gt/gt.txt, single .idl or CVML file of its own: give --labels FILE")
    readers = {".idl": ethz.read_idl, ".xml": caviar.read_cvml}
    labels = readers.get(sequence.labels_file.suffix.lower(), mot.read_mot_labels)(sequence.labels_file)
    if not labels.is_person.any():
        raise InputError(f"{sequence.labels_file} labels nobody: it is empty, or all its rows are marked to be ignored")
    return labels


def _open(path: Path, options: SourceOptions) -> Sequence:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.suffix.lower() in bag.SUFFIXES or (path / "metadata.yaml").exists():
        return bag.open_bag(path, options.image_topic, options.depth)
    if options.depth:
        raise InputError(f"--depth names a topic of a bag, and {path} is no bag")
    if path.is_file():
        return (
            _open_images(path, [path], None, options) if path.suffix.lower() in SUFFIXES else _open_video(path, options)
        )
    named, fps = mot.read_seqinfo(path / "seqinfo.ini") if (path / "seqinfo.ini").is_file() else ("img1", None)
    for folder in (path / named, path / "left", path / "JPEGS"):
        if folder.is_dir() and (files := image_files(folder)):
            return _open_images(path, files, fps, options)
    videos = sorted(file for file in path.iterdir() if file.suffix.lower() in video.SUFFIXES)
    if len(files := image_files(path)) > len(videos):
        return _open_images(path, files, fps, options)
    if len(videos) == 1:
        return _open_video(videos[0], options)
    if videos:
        raise InputError(f"{path} holds {len(videos)} videos: name one of them")
    raise InputError(f"{path} holds no images, img1/, left/, video or bag (a ROS 2 bag needs its metadata.yaml)")


def _open_images(path: Path, files: list[Path], fps: float | None, options: SourceOptions) -> Sequence:
    frames, strays = numbered(files)
    notes = [f"{stray} has no frame number, and is left out" for stray in strays]
    idls = list(path.glob("*.idl"))
    cvml = _cvml_beside(path, files[0].stem)
    labels = _first(path, "gt/gt.txt") or (idls[0] if len(idls) == 1 else None) or cvml
    usual = ethz.FPS if ethz.IMAGE_NAME.fullmatch(files[0].stem) else caviar.FPS if cvml else ASSUMED_FPS
    rate = _rate(path, options.fps or fps, usual, notes)
    return Sequence(path, partial(folder_shots, frames, rate), len(frames), labels, notes)


def _open_video(path: Path, options: SourceOptions) -> Sequence:
    size, fps, length = video.probe(path)
    notes: list[str] = []
    labels = options.labels or _cvml_beside(path.parent, path.stem)
    is_caviar = labels.suffix.lower() == ".xml" if labels else (size, path.suffix.lower()) == (caviar.SIZE, ".mpg")
    rate = _rate(path, options.fps or fps, ASSUMED_FPS, notes)
    return Sequence(path, partial(video.video_shots, path, rate, 0 if is_caviar else 1), length, labels, notes)


def _rate(path: Path, known: float | None, usual: float, notes: list[str]) -> float:
    if not known:
        notes.append(f"{path} states no frame rate, so {usual:g} frames a second are assumed; --fps sets it")
    return known or usual


def _cvml_beside(folder: Path, stem: str) -> Path | None:
    """The labels of the clip whose name `stem` is, with or without a frame number."""
    names = {file: (caviar.clip_name(file) or "").lower() for file in sorted(folder.glob("*.xml")) if file.is_file()}
    return next((file for file, name in names.items() if name and stem.lower() in (name, name + stem[-4:])), None)


def _first(folder: Path, pattern: str) -> Path | None:
    return next(folder.glob(pattern), None)
