"""Plays a sequence through admission, with a progress bar, as the detector node plays a camera."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.datasets.mot import read_boxes
from pedbayes_ros.datasets.sequence import Sequence, Shot, rows_by_frame
from pedbayes_ros.intake.admission import Admission
from pedbayes_ros.intake.depth import with_depth
from pedbayes_ros.intake.placement import FrameSettings, Locator


def with_progress(sequence: Sequence, task: str) -> Iterator[Shot]:
    title = f"{task} {sequence.name}"
    yield from tqdm(
        sequence.shots(), title, sequence.length, leave=False, unit=" frames", disable=sequence.is_live or None
    )


def play(
    sequence: Sequence, admission: Admission, task: str, frames: FrameSettings | None = None
) -> Iterator[tuple[int, Frame]]:
    """Each frame with its number. A bag's damaged and late frames are dropped aloud; elsewhere one is an error."""
    dropped: dict[str, list[int]] = {}
    locator, played = Locator(frames or FrameSettings()), False
    for shot in with_progress(sequence, task):
        try:
            image = shot.read()
            placement = locator.placement(shot.tf, shot.frame_id, shot.stamp_ns)
            frame = admission.update(image, shot.stamp_ns, shot.info, placement)
        except InputError as error:
            if not sequence.recorded:
                raise
            dropped.setdefault(str(error), []).append(shot.number)
        else:
            played = True
            yield shot.number, with_depth(frame, shot.depth) if shot.depth else frame
    for cause, numbers in dropped.items():
        report = f"{sequence.path}: dropped {len(numbers)} of its frames, from frame {numbers[0]}: {cause}"
        if not played:
            raise InputError(report)
        print(report, file=sys.stderr)


class Outside:
    """Another detector's boxes, from a MOTChallenge file."""

    def __init__(self, path: Path) -> None:
        rows = read_boxes(path)
        self.by_frame = {number: rows[index, 2:7] for number, index in rows_by_frame(rows).items()}

    def of(self, number: int) -> Array:
        return self.by_frame.get(number, np.zeros((0, 5)))
