"""A photograph with its people, from which the person network learns."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.datasets.image_folder import read_image


def size_of(path: Path) -> tuple[int, int]:
    """Reads the whole image, so that a damaged one is refused before the long work."""
    height, width = read_image(path).shape[:2]
    return width, height


@dataclass(frozen=True, eq=False)
class Figure:
    """One labelled person. The box holds what is visible of them."""

    box: Array
    polygons: list[Array] = field(default_factory=list)  # their silhouette, if it is labelled
    keypoints: Array | None = None  # (17, 3) in COCO's order: x, y, and 0 where it is not labelled


@dataclass(frozen=True, eq=False)
class Still:
    path: Path
    size: tuple[int, int]
    people: list[Figure]
    crowds: Array  # boxes that may hold people without a label of their own; they teach nothing
    weight: float = 1.0  # how often it is drawn, against other stills

    def image(self) -> Array:
        return read_image(self.path)

    @property
    def boxes(self) -> Array:
        return np.reshape([person.box for person in self.people], (-1, 4))
