"""Decision trees as plain arrays, evaluated for all candidates and all trees at once."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Part


class Forest:
    """A node sends a sample to `children[node, 1]` if its feature is above the threshold. A leaf leads to itself."""

    def __init__(self, part: Part, features: int) -> None:
        self._roots, self._children, self._feature = (
            part[name].astype(np.intp).ravel() for name in ("roots", "children", "feature")
        )
        self._threshold, self._value, self._depth = part["threshold"], part["value"], int(part["depth"])
        nodes = len(self._feature)
        fits = self._threshold.shape == self._value.shape == (nodes,) and len(self._children) == 2 * nodes
        bounded = (
            (self._roots, nodes),
            (self._children, nodes),
            (self._feature, features),
            (np.array([self._depth]), 99),
        )
        if not fits or not all(len(index) and 0 <= index.min() <= index.max() < limit for index, limit in bounded):
            raise InputError("the model is damaged: the nodes of a forest do not fit together")

    def __call__(self, features: Array) -> Array:
        """The sum of the leaves that each row of `features` reaches."""
        flat = features.astype(np.float32).ravel()  # scikit-learn compares in single precision too
        starts = np.arange(len(features))[:, None] * features.shape[1]
        nodes = np.broadcast_to(self._roots, (len(features), len(self._roots)))
        for _ in range(self._depth):
            nodes = self._children[2 * nodes + (flat[starts + self._feature[nodes]] > self._threshold[nodes])]
        return self._value[nodes].sum(axis=1)
