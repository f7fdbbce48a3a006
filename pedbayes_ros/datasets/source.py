"""Tells what kind of input a path is, and opens it with the user's options applied."""

import dataclasses
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import alias
from pedbayes_ros.datasets import bag, bag_files, caviar, ethz, live, mot, video
from pedbayes_ros.datasets.calibration_file import read_calibration
from pedbayes_ros.datasets.image_folder import SUFFIXES, folder_shots, image_files, numbered
from pedbayes_ros.datasets.sequence import FRAME, Labels, Sequence, Shot

ASSUMED_FPS = 15.0
CALIBRATIONS = ("camera.yaml", "cam1.cal", "*/cam1.cal")  # ETHZ's first camera is the left one


@dataclass(frozen=True)
class SourceOptions:
    frames: range | None = None
    fps: float | None = None
    labels: Path | None = None
    camera_info: Path | None = None
    image_topic: str | None = None
    depth: str | None = None


def open_sequence(address: Path | str, options: SourceOptions | None = None) -> Sequence:
    options, path, calibration = options or SourceOptions(), Path(address), None
    if (live.is_url(str(address)) or live.is_webcam(str(address))) and not path.is_dir() and not path.is_file():
        sequence = _open_live(str(address), options)
    else:
        sequence = _open(path, options)
        calibration = _first(path, *CALIBRATIONS) if path.is_dir() else _first(path.parent, CALIBRATIONS[0])
    calibration = options.camera_info or calibration
    info = read_calibration(calibration) if calibration else None

    def shots() -> Iterator[Shot]:
        found = False
        for shot in sequence.shots():
            if options.frames and shot.number >= options.frames.stop:
                break
            if options.frames is None or shot.number in options.frames:
                found = True
                yield shot if shot.info and not options.camera_info else dataclasses.replace(shot, info=info)
        if not found:
            raise InputError(f"{sequence.path} has no frames in the range that --frames gives")

    length = min(sequence.length, len(options.frames)) if options.frames and sequence.length else sequence.length
    return dataclasses.replace(sequence, shots=shots, length=length, labels_file=options.labels or sequence.labels_file)


def read_labels(sequence: Sequence) -> Labels:
    if sequence.labels_file is None:
        raise InputError(f"{sequence.path} has no gt/gt.txt, single .idl or CVML file of its own: give --labels FILE")
    file, readers = sequence.labels_file, {".idl": ethz.read_idl, ".xml": caviar.read_cvml}
    if file.suffix.lower() in readers:
        labels = readers[file.suffix.lower()](file)
    else:
        labels = _numbered_as(sequence, mot.read_mot_labels(file))
    if not labels.is_person.any():
        raise InputError(f"{sequence.labels_file} labels nobody: it is empty, or all its rows are marked to be ignored")
    return labels


def _numbered_as(sequence: Sequence, labels: Labels) -> Labels:
    """MOTChallenge's frames count from 1, unless there is a frame 0. Annotation tools name their images from 0."""
    first = 0 if (labels.rows[:, FRAME] == 0).any() else 1
    if sequence.first_number not in (0, 1) or first == sequence.first_number:
        return labels
    for table in (labels.rows, labels.positions):
        if table is not None:
            table[:, FRAME] += sequence.first_number - first
    print(f"frame {first} of {sequence.labels_file} is taken for frame {sequence.first_number}", file=sys.stderr)
    return labels


def _open_live(address: str, options: SourceOptions) -> Sequence:
    """A file that a server merely hands out is a video, of which no frame is dropped."""
    capture, name = live.connect(address), live.name_of(address)
    if live.is_url(address) and (length := int(capture.get(cv2.CAP_PROP_FRAME_COUNT))) > 1:
        rate = options.fps or capture.get(cv2.CAP_PROP_FPS) or ASSUMED_FPS
        capture.release()
        return Sequence(Path(name), partial(video.video_shots, address, name, rate, 1, not options.fps), length)
    return Sequence(Path(name), partial(live.live_shots, capture, name), None, recorded=True, is_live=True)


def _open(path: Path, options: SourceOptions) -> Sequence:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if bag_files.is_bag(path):
        return bag.open_bag(path, options.image_topic, options.depth)
    if options.depth:
        raise InputError(f"--depth names a topic of a bag, and {path} is no bag")
    if path.is_file():
        is_image = path.suffix.lower() in SUFFIXES
        return _open_images(path, [path], None, options) if is_image else _open_video(path, options)
    named, fps = mot.read_seqinfo(path / "seqinfo.ini") if (path / "seqinfo.ini").is_file() else ("img1", None)
    for folder in (path / named, path / "left", *sorted(path.glob("*-left")), path / "JPEGS"):
        if folder.is_dir() and (files := image_files(folder)):
            return _open_images(path, files, fps, options)
    videos = sorted(file for file in path.iterdir() if file.suffix.lower() in video.SUFFIXES)
    if len(files := image_files(path)) > len(videos):
        return _open_images(path, files, fps, options)
    if len(videos) == 1:
        return _open_video(videos[0], options)
    if videos:
        raise InputError(f"{path} holds {len(videos)} videos: name one of them")
    raise InputError(f"{path} holds no images, img1/, left/, video or bag")


def _open_images(path: Path, files: list[Path], fps: float | None, options: SourceOptions) -> Sequence:
    frames, strays = numbered(files)
    notes = [f"{stray} has no frame number, and is left out" for stray in strays]
    idls = list(path.glob("*.idl"))
    cvml = _cvml_beside(path, files[0].stem)
    labels = _first(path, "gt/gt.txt") or (idls[0] if len(idls) == 1 else None) or cvml
    usual = ethz.FPS if ethz.IMAGE_NAME.fullmatch(files[0].stem) else caviar.FPS if cvml else ASSUMED_FPS
    rate = _rate(path, options.fps or fps, usual, notes)
    return Sequence(path, partial(folder_shots, frames, rate), len(frames), labels, notes, first_number=min(frames))


def _open_video(path: Path, options: SourceOptions) -> Sequence:
    address = str(alias(path))
    size, fps, length = video.probe(address, str(path))
    notes: list[str] = []
    labels = options.labels or _cvml_beside(path.parent, path.stem)
    is_caviar = labels.suffix.lower() == ".xml" if labels else (size, path.suffix.lower()) == (caviar.SIZE, ".mpg")
    rate = _rate(path, options.fps or fps, ASSUMED_FPS, notes)
    first = 0 if is_caviar else 1
    shots = partial(video.video_shots, address, str(path), rate, first, bool(fps and not options.fps))
    return Sequence(path, shots, length, labels, notes, first_number=first)


def _rate(path: Path, known: float | None, usual: float, notes: list[str]) -> float:
    if not known:
        notes.append(f"{path} states no frame rate, so {usual:g} frames a second are assumed; --fps sets it")
    return known or usual


def _cvml_beside(folder: Path, stem: str) -> Path | None:
    """The labels of the clip whose name `stem` is, with or without a frame number."""
    names = {file: (caviar.clip_name(file) or "").lower() for file in sorted(folder.glob("*.xml")) if file.is_file()}
    return next((file for file, name in names.items() if name and stem.lower() in (name, name + stem[-4:])), None)


def _first(folder: Path, *patterns: str) -> Path | None:
    return next((file for pattern in patterns for file in sorted(folder.glob(pattern))), None)
