"""Writes pictures as an MP4."""

from pathlib import Path

import cv2

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import alias

STILL_FPS = 15.0
TIMED_PICTURES = 10


class VideoFile:
    """The frame rate is that of the first few pictures' stamps, and the size is the first one's."""

    def __init__(self, path: Path) -> None:
        self._name, self._address, self._count = path.name, str(alias(path)), 0
        self._waiting: list[tuple[Array, int]] = []
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)

    def add(self, picture: Array, stamp_ns: int) -> None:
        self._waiting.append((picture, stamp_ns))
        if self._writer or len(self._waiting) == TIMED_PICTURES:
            self._write()

    def close(self) -> None:
        """OpenCV does not say when writing fails, so the file is read back."""
        if self._waiting:
            self._write()
        if self._writer:
            self._writer.release()
            if cv2.VideoCapture(self._address, cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT) != self._count:
                raise InputError(f"{self._name} could not be written whole: is the disk full?")

    def _write(self) -> None:
        writer = self._writer = self._writer or self._opened()
        for picture, _ in self._waiting:
            writer.write(cv2.resize(picture, self._size))
        self._count, self._waiting = self._count + len(self._waiting), []

    def _opened(self) -> cv2.VideoWriter:
        (first, first_ns), (_, last_ns) = self._waiting[0], self._waiting[-1]
        step_s = (last_ns - first_ns) / 1e9 / max(len(self._waiting) - 1, 1)
        fps = round(1 / step_s, 2) if 0.002 < step_s < 5 else STILL_FPS
        self._size = max(first.shape[1] // 2 * 2, 2), max(first.shape[0] // 2 * 2, 2)
        writer = cv2.VideoWriter(self._address, cv2.VideoWriter.fourcc(*"mp4v"), fps, self._size)
        if not writer.isOpened():
            raise InputError(f"this OpenCV cannot write {self._name} as MPEG-4")
        return writer
