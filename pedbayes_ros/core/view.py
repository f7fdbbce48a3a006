"""How the upright, size-capped frame that the stages see relates to the camera's own image."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import clip


@dataclass(frozen=True)
class View:
    source_size: tuple[int, int]  # width and height of the camera's own image
    scale: float = 1.0  # frame pixels a source pixel
    rotation_deg: int = 0  # the clockwise turn that makes the source upright

    @cached_property
    def size(self) -> tuple[int, int]:
        """Width and height of the frame."""
        width, height = self.source_size[::-1] if self.rotation_deg % 180 else self.source_size
        return max(round(width * self.scale), 1), max(round(height * self.scale), 1)

    @cached_property
    def axes(self) -> Array:
        """The rotation that takes a vector from the camera's optical axes to the upright frame's."""
        cos, sin = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}[self.rotation_deg]
        return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]], float)

    @cached_property
    def _to_source(self) -> tuple[Array, Array]:
        """The matrix and the shift that take the frame's centre to the source's."""
        matrix = self.axes[:2, :2] / self.scale
        return matrix, (self.source_size - self.size @ matrix) / 2

    def points_to_source(self, points: Array) -> Array:
        matrix, shift = self._to_source
        return points @ matrix + shift

    def points_to_frame(self, points: Array) -> Array:
        matrix, shift = self._to_source
        return (points - shift) @ matrix.T * self.scale**2

    def boxes_in_source(self, boxes: Array) -> Array:
        """The part of each box that is in the camera's own image."""
        corners = self.points_to_source(boxes[:, :2]), self.points_to_source(boxes[:, :2] + boxes[:, 2:])
        return clip(_spanning(*corners), self.source_size)

    def boxes_to_frame(self, boxes: Array) -> Array:
        return _spanning(self.points_to_frame(boxes[:, :2]), self.points_to_frame(boxes[:, :2] + boxes[:, 2:]))


def _spanning(corner: Array, opposite: Array) -> Array:
    return np.hstack([np.minimum(corner, opposite), np.abs(opposite - corner)])
