"""The files that `pedbayes run` writes."""

import json
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.output.drawing import Painter
from pedbayes_ros.output.records import mot_row, people_records, records, unseen_points
from pedbayes_ros.output.staging import PARTIAL
from pedbayes_ros.output.video import VideoFile
from pedbayes_ros.pipeline import Result

TABLES = ("scored", "validated", "tracked")
LINES, VIDEO = "pedestrians.jsonl", "annotated.mp4"
TEXTS = (*(f"{table}.txt" for table in TABLES), LINES)
FILE_NAMES = [*TEXTS, VIDEO, PARTIAL]
ROW = "{:d},{:d},{:.3f},{:.3f},{:.3f},{:.3f},{:.6f},{:.6g},{:.6g},{:.6g}\n"


class ResultFiles(ExitStack):
    def __init__(self, folder: Path, painter: Painter | None, has_target: bool) -> None:
        """With a painter, there is a video too."""
        super().__init__()
        self._texts = [self.enter_context((folder / name).open("wb", buffering=0)) for name in TEXTS]
        self._film = self.enter_context(closing(VideoFile(folder / VIDEO)))
        self._painter, self._has_target = painter, has_target

    def add(self, number: int, frame: Frame, result: Result) -> None:
        scene, found = result.scored.scene, {name: records(getattr(result, name)) for name in TABLES}
        tables = ["".join(ROW.format(*mot_row(number, record)) for record in found[name]) for name in TABLES]
        line: dict[str, Any] = {"frame": number, "stamp": scene.stamp_ns / 1e9, "status": scene.status.name}
        line |= {"validated": found["validated"], "tracked": found["tracked"]}
        line |= {
            "world_frame": scene.pose.world_frame or frame.placement.camera_frame,
            "people": people_records(result.people),
            "unseen": unseen_points(result.people),
        }
        if self._has_target:
            line["target"] = result.target
        self._append([*tables, json.dumps(line) + "\n"])
        if self._painter:
            picture = self._painter.paint(frame, result.tracked, result.people, result.target)
            self._film.add(picture, scene.stamp_ns)

    def _append(self, texts: list[str]) -> None:
        """To all files or to none, so that a full disk leaves whole frames."""
        lengths = [file.tell() for file in self._texts]
        try:
            for file, text in zip(self._texts, texts, strict=True):
                rest = text.encode()
                while rest:
                    rest = rest[file.write(rest) :]
        except OSError as error:
            for file, length in zip(self._texts, lengths, strict=True):
                file.truncate(length)
            raise InputError(f"cannot write the results: {error.strerror}") from None
