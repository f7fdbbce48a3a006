"""The type of a NumPy array. Shapes and units stand in the names and docstrings."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")

AXES = 3  # of space
TINY = 1e-9  # keeps a divisor or the argument of a log above 0


def filled(values: Array, fill: float) -> Array:
    """`np.nan_to_num`, in a tenth of the time."""
    return np.where(np.isnan(values), fill, values)


def changed(table: T, **columns: Any) -> T:
    """`dataclasses.replace` for a table of many columns, in a tenth of the time."""
    if not columns.keys() <= vars(table).keys():
        raise TypeError(f"{type(table).__name__} has no {columns.keys() - vars(table).keys()}")
    copy = object.__new__(type(table))
    vars(copy).update(vars(table), **columns)
    return copy
