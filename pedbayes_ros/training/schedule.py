"""How long the two networks learn."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Schedule:
    near_steps: int = 7600  # of 20 pictures. With 0, the base model's network is kept
    look_rounds: int = 180  # of 200 collages; likewise
    checkpoints: Path | None = None  # a folder
    teacher: Path | None = None  # an ONNX file of YOLOX-nano

    def checkpoint(self, part: str) -> Path | None:
        return self.checkpoints / f"{part}.pt" if self.checkpoints else None
