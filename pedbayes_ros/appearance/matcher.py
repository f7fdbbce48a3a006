"""What each form of instance ISM offers."""

from typing import Any, Protocol

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.pyramid import Pyramid


class Instance(Protocol):
    """The model of one person. Features are whatever its `Matcher` describes."""

    def learn(self, features: Any, of_others: list[Any]) -> None: ...

    def scores(self, features: Any) -> Array:
        """How well they fit, as the inputs of a fitted curve."""


class Matcher(Protocol):
    name: str  # of its curves in a model

    def describe(self, picture: Pyramid, box: Array, visible: Array) -> Any:
        """The features of the whole body in `box`. `visible` marks the cells of the silhouette that are in view."""

    def instance(self) -> Instance: ...

    def find(self, instance: Any, picture: Pyramid, box: Array) -> Array:
        """The box near `box` at which that model's votes gather."""
