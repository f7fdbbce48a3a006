"""The type of a NumPy array. Shapes and units stand in the names and docstrings."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = "np.ndarray[Any, Any]"
