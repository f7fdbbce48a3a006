"""Rows of people or of boxes, stored a column an attribute, so that one NumPy call serves all of them."""

from dataclasses import Field, field, fields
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
    @cache
    def _fields(cls: Any) -> tuple[Field[Any], ...]:
        return fields(cls)

    @classmethod
    @cache
    def _columns(cls) -> list[str]:
        return [one.name for one in cls._fields() if one.name not in cls.SHARED]

    @classmethod
    def blank(cls: type[T], count: int, **given: Any) -> T:
        blanks = ((one.name, one.metadata) for one in cls._fields() if one.metadata)
        return cls(**{name: np.full((count, *blank["shape"]), blank["fill"]) for name, blank in blanks} | given)

    def __len__(self) -> int:
        return len(getattr(self, self._columns()[0]))

    def __getitem__(self: T, rows: Any) -> T:
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = rows.nonzero()[0]  # once, and not for each column
        return changed(self, **{name: getattr(self, name)[rows] for name in self._columns()})

    def __setitem__(self: T, rows: Array | slice, other: T) -> None:
        for name in self._columns():
            getattr(self, name)[rows] = getattr(other, name)

    def replace(self: T, **columns: Any) -> T:
        return changed(self, **columns)

    def followed_by(self: T, other: T) -> T:
        pairs = ((name, getattr(self, name), getattr(other, name)) for name in self._columns())
        joined = {name: a.followed_by(b) if isinstance(a, Table) else np.concatenate([a, b]) for name, a, b in pairs}
        return changed(self, **joined)
