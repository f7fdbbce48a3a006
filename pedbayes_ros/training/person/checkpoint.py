"""A long training's state on disk, so that it can be stopped and taken up again."""

import hashlib
from pathlib import Path
from typing import Any

import torch

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import reading
from pedbayes_ros.datasets.still import Still


class Checkpoint:
    """`parts` are networks and optimisers, by name. With no `path` nothing is kept."""

    def __init__(self, path: Path | None, stills: list[Still], **parts: Any) -> None:
        self._path, self._parts = path, parts
        labels = b"".join(still.path.name.encode() + still.boxes.tobytes() for still in stills)
        self._stills = hashlib.sha256(labels).hexdigest()

    def resume(self) -> int:
        """Loads the parts, and gives the number of steps that they have behind them."""
        if self._path is None or not self._path.exists():
            return 0
        with reading(self._path, "checkpoint of this network: delete it to start afresh"):
            saved = torch.load(self._path, weights_only=True)
            learnt_from, step = saved["stills"], int(saved["step"])
            for name, part in self._parts.items():
                part.load_state_dict(saved[name])
        if learnt_from != self._stills:
            raise InputError(f"{self._path} has learnt from other stills: delete it, or name another folder")
        return step

    def save(self, step: int) -> None:
        if self._path is None:
            return
        partial = self._path.with_suffix(".partial")
        partial.parent.mkdir(parents=True, exist_ok=True)
        states = {name: part.state_dict() for name, part in self._parts.items()}
        torch.save(states | {"step": step, "stills": self._stills}, partial)
        partial.replace(self._path)
