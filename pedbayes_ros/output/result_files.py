"""The files that `pedbayes run` writes."""

import json
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from pedbayes_ros.core.frame import Frame
from pedbayes_ros.output.drawing import Painter
from pedbayes_ros.output.records import mot_row, people_records, records, unseen_points
from pedbayes_ros.output.staging import PARTIAL
from pedbayes_ros.output.video import VideoFile
from pedbayes_ros.pipeline import Result

TABLES = ("scored", "validated", "tracked")
LINES, VIDEO = "pedestrians.jsonl", "annotated.mp4"
FILE_NAMES = [*(f"{table}.txt" for table in TABLES), LINES, VIDEO, PARTIAL]
ROW = "{:d},{:d},{:.3f},{:.3f},{:.3f},{:.3f},{:.6f},{:.6g},{:.6g},{:.6g}\n"


class ResultFiles(ExitStack):
    def __init__(self, folder: Path, painter: Painter | None, has_target: bool) -> None:
        """With a painter, there is a video too."""
        super().__init__()
        self._tables = {name: self.enter_context((folder / f"{name}.txt").open("w")) for name in TABLES}
        self._lines = self.enter_context((folder / LINES).open("w"))
        self._film = self.enter_context(closing(VideoFile(folder / VIDEO)))
        self._painter, self._has_target = painter, has_target

    def add(self, number: int, frame: Frame, result: Result) -> None:
        scene, found = result.scored.scene, {name: records(getattr(result, name)) for name in TABLES}
        for name, table in self._tables.items():
            table.writelines(ROW.format(*mot_row(number, record)) for record in found[name])
        line: dict[str, Any] = {"frame": number, "stamp": scene.stamp_ns / 1e9, "status": scene.status.name}
        line |= {"validated": found["validated"], "tracked": found["tracked"]}
        line |= {
            "world_frame": scene.pose.world_frame or frame.placement.camera_frame,
            "people": people_records(result.people),
            "unseen": unseen_points(result.people),
        }
        if self._has_target:
            line["target"] = result.target
        print(json.dumps(line), file=self._lines)
        if self._painter:
            picture = self._painter.paint(frame, result.tracked, result.people, result.target)
            self._film.add(picture, scene.stamp_ns)
