"""Somebody in one picture, and what is remembered of their appearance."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pedbayes_ros.appearance.colour import HUE_BINS, LIGHT_BINS, STRIPES
from pedbayes_ros.core.arrays import TINY, Array
from pedbayes_ros.ism.instance import InstanceModel

CLOTHES_MEMORY_S, MOST_SHARE = 2.0, 0.2  # of the fading mean, and of one sighting in it
FIRST_VIEWS, FIRST_APART_S, LATER_APART_S = 3, 0.2, 1.0


@dataclass(eq=False)
class View:
    picture: Any  # a Pyramid, for as long as the frame lasts
    box: Array  # the whole body
    visible: Array  # the cells of the silhouette that are in the picture, and not covered
    histogram: Array
    conditions: Array  # 1, and how grey, dark and small it is
    is_clear: bool  # only then does it teach
    # Once budget has been spent on it: the ISM's features, and a re-identification network's.
    matches: Any = None
    embedding: Any = None


@dataclass(eq=False)
class Likeness:
    """Its fields are replaced and never changed, so a shallow copy is independent."""

    clothes: Array = field(default_factory=lambda: np.zeros((STRIPES, LIGHT_BINS, HUE_BINS, HUE_BINS), np.float32))
    clear_sightings: int = 0
    seen_s: float = 0.0
    instance: InstanceModel | None = None
    embeddings: tuple[Array, ...] = ()
    last_view: View | None = None
    views: int = 0
    learnt_s: float = -np.inf
    confusions: tuple[float, ...] = ()  # the log ratios of the likest other person, when it last learnt

    def learn_clothes(self, view: View, time_s: float) -> None:
        """A fading mean of the clear sightings, or else the latest. A stripe fades only as far as it is shown."""
        elapsed_s, self.seen_s = abs(time_s - self.seen_s), time_s
        if not self.clear_sightings:
            self.clothes = view.histogram
        elif view.is_clear:
            share = max(1 / (self.clear_sightings + 1), min(elapsed_s / CLOTHES_MEMORY_S, MOST_SHARE))
            now, before = (one.sum(axis=(1, 2, 3), keepdims=True) for one in (view.histogram, self.clothes))
            self.clothes = self.clothes + share * (view.histogram - np.minimum(now / (before + TINY), 1) * self.clothes)
        self.clear_sightings += view.is_clear

    def wants_view(self, time_s: float) -> bool:
        return abs(time_s - self.learnt_s) >= (FIRST_APART_S if self.views < FIRST_VIEWS else LATER_APART_S)

    def learn_view(self, view: View, instance: InstanceModel, time_s: float) -> None:
        self.instance, self.last_view = instance, replace(view, picture=None)
        self.views, self.learnt_s = self.views + 1, time_s
