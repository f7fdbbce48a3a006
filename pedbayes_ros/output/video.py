"""Writes pictures as an MP4."""

from pathlib import Path

import cv2

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError

STILL_FPS = 15.0


class VideoFile:
    """The frame rate is that of the first two pictures' stamps, and the size is the first one's."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._first: tuple[Array, int] | None = None
        self._writer: cv2.VideoWriter | None = None

    def add(self, picture: Array, stamp_ns: int) -> None:
        if self._first is None:
            self._first = picture, stamp_ns
            return
        step_s = (stamp_ns - self._first[1]) / 1e9
        self._write(picture, round(1 / step_s, 2) if 0.002 < step_s < 5 else STILL_FPS)

    def close(self) -> None:
        if self._first and not self._writer:
            self._write(None, STILL_FPS)
        if self._writer:
            self._writer.release()

    def _write(self, picture: Array | None, fps: float) -> None:
        assert self._first
        first = self._first[0]
        size = max(first.shape[1] // 2 * 2, 2), max(first.shape[0] // 2 * 2, 2)
        if self._writer is None:
            self._writer = cv2.VideoWriter(str(self._path), cv2.VideoWriter.fourcc(*"mp4v"), fps, size)
            if not self._writer.isOpened():
                raise InputError(f"this OpenCV cannot write {self._path.name} as MPEG-4")
            self._writer.write(cv2.resize(first, size))
        if picture is not None:
            self._writer.write(cv2.resize(picture, size))
