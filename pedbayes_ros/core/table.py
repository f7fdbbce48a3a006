"""Rows of people or of boxes, stored a column an attribute, so that one NumPy call serves all of them."""

from dataclasses import field, fields
from functools import cache
from typing import Any, ClassVar, TypeVar

import numpy as np

from pedbayes_ros.core.arrays import Array, changed

T = TypeVar("T", bound="Table")


def column(*shape: int, fill: Any = 0.0) -> Any:
    """A field of which each row has that shape, and holds `fill` until more is known."""
    return field(metadata={"shape": shape, "fill": fill})


class Table:
    """The base of a dataclass whose fields are arrays or tables, with as many rows each."""

    SHARED: ClassVar[tuple[str, ...]] = ()  # the fields that are no columns

    @classmethod
    def blank(cls: type[T], count: int, **given: Any) -> T:
        return cls(**{name: np.full((count, *shape), fill) for name, shape, fill in _blanks(cls)} | given)

    def __len__(self) -> int:
        return len(getattr(self, _columns(type(self))[0]))

    def __getitem__(self: T, rows: Any) -> T:
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = rows.nonzero()[0]  # once, and not for each column
        return changed(self, **{name: getattr(self, name)[rows] for name in _columns(type(self))})

    def __setitem__(self: T, rows: Array | slice, other: T) -> None:
        for name in _columns(type(self)):
            getattr(self, name)[rows] = getattr(other, name)

    def replace(self: T, **columns: Any) -> T:
        return changed(self, **columns)

    def followed_by(self: T, other: T) -> T:
        pairs = ((name, getattr(self, name), getattr(other, name)) for name in _columns(type(self)))
        joined = {name: a.followed_by(b) if isinstance(a, Table) else np.concatenate([a, b]) for name, a, b in pairs}
        return changed(self, **joined)


@cache
def _columns(kind: Any) -> list[str]:
    return [one.name for one in fields(kind) if one.name not in kind.SHARED]


@cache
def _blanks(kind: Any) -> list[tuple[str, tuple[int, ...], Any]]:
    return [(one.name, one.metadata["shape"], one.metadata["fill"]) for one in fields(kind) if one.metadata]
