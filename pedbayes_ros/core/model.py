"""A model: plain arrays by name, and a record of their training."""

import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError

# The parts that hold the edges for each kind of detector.
BEHIND_NETWORK, BEHIND_HOG, BEHIND_OTHERS = "behind_network", "behind_hog", "behind_others"


class Part(dict[str, Array]):
    """The arrays of one learnt component, by name."""

    def __missing__(self, name: str) -> Array:
        raise InputError(f"the model lacks the array {name!r}: it is damaged, or was not trained for this use")

    def part(self, name: str) -> "Part":
        """The arrays under `name/`, without that prefix. Empty if there are none."""
        return Part({key[len(name) + 1 :]: array for key, array in self.items() if key.startswith(name + "/")})


@dataclass(frozen=True, eq=False)
class Model:
    """Arrays named `part/name`, and a record that holds the recipe and says what each part was trained on."""

    arrays: dict[str, Array] = field(default_factory=dict)
    record: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # what the user should know of how it was loaded

    @property
    def recipe(self) -> str:
        return str(self.record.get("recipe", "default"))

    @cached_property
    def checksum(self) -> int:
        found = 0
        for name in sorted(self.arrays):
            found = zlib.crc32(self.arrays[name].tobytes(), found)
        return found

    def part(self, name: str) -> Part:
        return Part(self.arrays).part(name)

    @property
    def trained_on(self) -> dict[str, list[str]]:
        return dict(self.record.get("trained_on", {}))

    def with_part(self, name: str, arrays: dict[str, Array]) -> "Model":
        """A copy in which that part is replaced."""
        others = {key: array for key, array in self.arrays.items() if not key.startswith(name + "/")}
        return Model(others | {f"{name}/{key}": np.asarray(array) for key, array in arrays.items()}, self.record)

    def learnt(self, name: str, sources: list[str]) -> "Model":
        """A copy whose record says what that part has learnt from."""
        return Model(self.arrays, self.record | {"trained_on": self.trained_on | {name: sources}})

    def without(self, name: str) -> "Model":
        others = {part: sources for part, sources in self.trained_on.items() if part != name}
        return Model(self.with_part(name, {}).arrays, self.record | {"trained_on": others})
