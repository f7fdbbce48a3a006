"""A video file. Its frames are counted by reading them, since headers miscount."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.sequence import Shot, stamp_of
from pedbayes_ros.intake.encodings import check_size

SUFFIXES = {".avi", ".mp4", ".mpg", ".mpeg", ".mov", ".mkv", ".webm", ".m4v", ".wmv"}


def probe(path: Path) -> tuple[tuple[int, int], float | None, int | None]:
    """The size, and the frame rate and length where the header's are plausible."""
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    fps, length = capture.get(cv2.CAP_PROP_FPS), int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
    try:
        if not capture.isOpened():
            raise InputError("it is no video that OpenCV can read")
        check_size(*size)
        if not capture.grab():
            raise InputError("the video has no frame that OpenCV can read")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return size, fps if 0.2 < fps <= 500 else None, length if length > 25 else None


def video_shots(path: Path, fps: float, number: int) -> Iterator[Shot]:
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)

    def read() -> Array:
        found, image = capture.retrieve()
        if not found:
            raise InputError(f"{path}: frame {number} is damaged")
        return image

    while capture.grab():
        yield Shot(number, stamp_of(number, fps), read)
        number += 1
