"""The type of a NumPy array. Shapes and units stand in the names and docstrings."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
