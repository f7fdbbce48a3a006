"""Decision trees as plain arrays, evaluated for all candidates and all trees at once."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Part

MOST_DEPTH = 98


class Forest:
    """A node sends a sample to `children[node, 1]` if its feature is above the threshold. A leaf leads to itself."""

    def __init__(self, part: Part, features: int) -> None:
        self._roots = part["roots"].astype(np.intp).ravel()
        self._children = part["children"].astype(np.intp).ravel()
        self._feature = part["feature"].astype(np.intp).ravel()
        self._threshold, self._value, self._depth = part["threshold"], part["value"], int(part["depth"])
        if not self._is_sound(features):
            raise InputError("the model is damaged: the nodes of a forest do not fit together")

    def _is_sound(self, features: int) -> bool:
        nodes = len(self._feature)
        return (
            self._threshold.shape == self._value.shape == (nodes,)
            and len(self._children) == 2 * nodes
            and _are_below(self._roots, nodes)
            and _are_below(self._children, nodes)
            and _are_below(self._feature, features)
            and 0 <= self._depth <= MOST_DEPTH
        )

    def __call__(self, features: Array) -> Array:
        """The sum of the leaves that each row of `features` reaches."""
        flat = features.astype(np.float32).ravel()  # scikit-learn compares in single precision too
        starts = np.arange(len(features))[:, None] * features.shape[1]
        nodes = np.broadcast_to(self._roots, (len(features), len(self._roots)))
        for _ in range(self._depth):
            is_above = flat[starts + self._feature[nodes]] > self._threshold[nodes]
            nodes = self._children[2 * nodes + is_above]
        return self._value[nodes].sum(axis=1)


def _are_below(indices: Array, limit: int) -> bool:
    return len(indices) > 0 and bool(0 <= indices.min() <= indices.max() < limit)
