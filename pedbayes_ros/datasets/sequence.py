"""What every reader gives: numbered, stamped pictures, and labels if there are any."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.intake.calibration import CameraInfo
from pedbayes_ros.intake.camera_topics import CAMERA_FRAME
from pedbayes_ros.intake.placement import Tree

FRAME, ID, CONFIDENCE, CLASS, VISIBILITY = 0, 1, 6, 7, 8
BOX, HEIGHT, XYZ = slice(2, 6), 5, slice(7, 10)


@dataclass(frozen=True, eq=False)
class Shot:
    number: int
    stamp_ns: int
    read: Callable[[], Array]  # decodes the picture; valid until the next shot is drawn
    info: CameraInfo | None = None
    frame_id: str = CAMERA_FRAME
    tf: Tree | None = None  # as it stands around this shot
    depth: Callable[[tuple[int, int]], Array] | None = None  # reads the depth for an image of that size


@dataclass(frozen=True, eq=False)
class Labels:
    """MOTChallenge rows: frame, id, box, a flag that is 0 for "ignore", and in 9 columns also class and visibility."""

    rows: Array
    frames: frozenset[int] | None = None  # those that were labelled; None for all
    positions: Array | None = None  # frame, id, x, y, z

    @property
    def has_classes(self) -> bool:
        return bool(self.rows.shape[1] == 9)

    @property
    def is_person(self) -> Array:
        counted = self.rows[:, CONFIDENCE] != 0
        return counted & (self.rows[:, CLASS] == 1) if self.has_classes else counted

    def covers(self, frame: int) -> bool:
        return self.frames is None or frame in self.frames

    @classmethod
    def of_boxes(cls, rows: list[tuple[float, ...]], frames: set[int]) -> "Labels":
        """From rows of frame, id and box."""
        return cls(np.column_stack([np.array(rows, float).reshape(-1, 6), np.ones(len(rows))]), frozenset(frames))


@dataclass(frozen=True, eq=False)
class Sequence:
    path: Path
    shots: Callable[[], Iterator[Shot]]
    length: int | None  # None where only reading it all can tell
    labels_file: Path | None = None
    notes: list[str] = field(default_factory=list)  # assumptions that the user should hear of
    recorded: bool = False  # a live camera's own messages, in which a damaged frame is to be expected
    is_live: bool = False
    is_admitted: bool = False  # our own `frame`, which is upright and shrunk already
    first_number: int = 1

    @property
    def name(self) -> str:
        return self.path.resolve().name


def stamp_of(number: float, fps: float) -> int:
    """A stamp for a frame that has only a number. It starts at one second, since zero means "no stamp" in ROS."""
    return round((1 + number / fps) * 1e9)


def rows_by_frame(rows: Array) -> dict[int, Array]:
    order = np.argsort(rows[:, FRAME], kind="stable")
    frames, starts = np.unique(rows[order, FRAME].astype(int), return_index=True)
    return dict(zip(frames.tolist(), np.split(order, starts[1:]), strict=False))
