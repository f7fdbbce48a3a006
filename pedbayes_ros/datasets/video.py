"""A video, as it describes itself: turned upright, and with each frame's own time."""

import sys
from collections.abc import Iterator
from functools import partial

import cv2

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import reading
from pedbayes_ros.datasets.sequence import Shot, stamp_of
from pedbayes_ros.intake.encodings import check_size

SUFFIXES = {".avi", ".mp4", ".mpg", ".mpeg", ".mov", ".mkv", ".webm", ".m4v", ".wmv"}
MOST_FAILURES = 1000  # in a row. OpenCV does not tell a damaged frame from the end
MISCOUNTED_FRAMES = 3  # by which a sound header may be off


def opened(address: str) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(address, cv2.CAP_FFMPEG)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # its default differs between releases
    return capture


def probe(address: str, name: str) -> tuple[tuple[int, int], float | None, int | None]:
    """The size, and the frame rate and length where the header's are plausible."""
    capture = opened(address)
    size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    fps, length = capture.get(cv2.CAP_PROP_FPS), int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
    with reading(name, "video"):
        if not capture.isOpened():
            raise InputError("it is no video that OpenCV can read")
        check_size(*size)
        if _failures_before_a_frame(capture) is None:
            raise InputError("the video has no frame that OpenCV can read")
    return size, fps if 0.2 < fps <= 500 else None, length if length > 25 else None


def video_shots(address: str, name: str, fps: float, first: int, has_own_times: bool) -> Iterator[Shot]:
    """It goes on past damage, and says what is lost. `fps` times the frames that have no time of their own."""
    capture, number, time_s, count = opened(address), first - 1, -1 / fps, 0
    stated_count, start_s = capture.get(cv2.CAP_PROP_FRAME_COUNT), None
    while (failures := _failures_before_a_frame(capture)) is not None:
        own_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        start_s = own_s if start_s is None else start_s
        step_s = own_s - start_s - time_s
        if not has_own_times or step_s <= 0:
            step_s = (1 + failures) / fps
        lost = max(round(step_s * fps) - 1, 1) if failures else 0
        if lost:
            print(f"{name}: frames {number + 1} to {number + lost} are damaged, and left out", file=sys.stderr)
        number, time_s, count = number + 1 + lost, time_s + step_s, count + 1 + lost
        yield Shot(number, stamp_of(first + round(time_s * fps, 6), fps), partial(_retrieve, capture, name, number))
    if count + MISCOUNTED_FRAMES < stated_count:
        text = f"its header counts {stated_count:.0f} frames, and only {count} are there: it is cut off or damaged"
        print(f"{name}: {text}", file=sys.stderr)


def _failures_before_a_frame(capture: cv2.VideoCapture) -> int | None:
    return next((failures for failures in range(MOST_FAILURES) if capture.grab()), None)


def _retrieve(capture: cv2.VideoCapture, name: str, number: int) -> Array:
    found, image = capture.retrieve()
    if not found:
        raise InputError(f"{name}: frame {number} is damaged")
    return image
