"""What people look like, as one calibrated likelihood ratio: the same person, against another."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pedbayes_ros.appearance import colour
from pedbayes_ros.appearance.matcher import Instance, Matcher
from pedbayes_ros.appearance.visibility import in_view
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.core.settings import Settings, setting

LOG_RATIO_BOUNDS = (-8.0, 7.0)  # no curve was fitted further out
CLEAR_SHARE, LEAST_SHOWN = 0.85, 0.3  # of a silhouette: uncovered, to teach; in view, to be worth the ISM's time
FIRST_VIEWS, FIRST_APART_S, LATER_APART_S = 3, 0.2, 1.0
SAVED_S = 0.25  # how much unused budget is kept


@dataclass
class AppearanceSettings(Settings):
    ism_regions_per_s: float = setting(
        60.0, "The ISM's budget of regions a second. Raising it costs time; 0 turns the ISM off.", (0, 10_000)
    )
    use_colour: bool = setting(True, "Let the colour of clothes help to tell people apart.")


@dataclass(eq=False)
class View:
    """Somebody in one picture."""

    picture: Pyramid
    box: Array  # the whole body
    visible: Array  # the cells of the silhouette that are in the picture, and not covered
    histogram: Array
    is_clear: bool  # only then does it teach
    features: Any = None  # the ISM's, once budget has been spent on them


@dataclass(eq=False)
class Likeness:
    """What is remembered of somebody's looks."""

    clothes: colour.Clothes = field(default_factory=colour.Clothes)
    instance: Instance | None = None
    features: Any = None  # of the last view that the instance learnt
    views: int = 0
    learnt_s: float = -np.inf

    def wants_view(self, time_s: float) -> bool:
        return abs(time_s - self.learnt_s) >= (FIRST_APART_S if self.views < FIRST_VIEWS else LATER_APART_S)


class Appearance:
    """The budget is in regions a second of the stream, so results do not depend on the machine's speed."""

    def __init__(self, curves: Part, silhouette: Array, matcher: Matcher, settings: AppearanceSettings) -> None:
        self._curves, self._silhouette = curves, silhouette.astype(np.float32)
        self._matcher, self._settings = matcher, settings
        self.reset()

    @property
    def _most_saved(self) -> float:
        regions_per_s = self._settings.ism_regions_per_s
        return max(SAVED_S * regions_per_s, min(regions_per_s, 1))

    def reset(self) -> None:
        self._budget = self._most_saved

    def earn(self, elapsed_s: float) -> None:
        self._budget = min(self._budget + elapsed_s * self._settings.ism_regions_per_s, self._most_saved)

    def views(self, picture: Pyramid, boxes: Array, others: Array, is_upright: Array | bool = True) -> list[View]:
        """`others` may cover them. Nothing is known of how somebody looks who sits or lies."""
        free, inside = in_view(boxes, others, self._silhouette.shape, picture.size)
        free = free & np.reshape(is_upright, (-1, 1, 1))
        histograms = colour.histograms(picture, boxes, self._silhouette * free * inside)
        is_clear = (self._silhouette * free).sum(axis=(1, 2)) > CLEAR_SHARE
        return [View(picture, *row) for row in zip(boxes, free & inside, histograms, is_clear.tolist(), strict=True)]

    def describe(self, view: View, spare: float = 0.0) -> bool:
        """Gives it the ISM's features, if that leaves the share `spare` of the savings for more urgent work."""
        if view.features is None and view.histogram.sum() > LEAST_SHOWN and self._spend(spare):
            view.features = self._matcher.describe(view.picture, view.box, view.visible)
        return view.features is not None

    def log_ratios(self, likenesses: list[Likeness], views: list[View], is_asked: Array | bool = True) -> Array:
        """For each pair. The ISM speaks where it is asked, knows the person, and has described the view."""
        if not likenesses or not views:
            return np.zeros((len(likenesses), len(views)))
        by_colour, shared = self.colour_scores(likenesses, views)
        ratios = by_colour @ self._curves["colour"] if self._settings.use_colour else np.zeros(shared.shape)
        for i, j in zip(*np.nonzero(np.broadcast_to(is_asked, ratios.shape)), strict=True):
            if (instance := likenesses[i].instance) and views[j].features is not None:
                ratios[i, j] = self._with_ism(by_colour[i, j], instance.scores(views[j].features))
        return ratios.clip(*LOG_RATIO_BOUNDS) * shared

    def _with_ism(self, by_colour: Array, by_ism: Array) -> float:
        if self._settings.use_colour:
            return float(np.concatenate([by_colour, by_ism]) @ self._curves[f"{self._matcher.name}/both"])
        return float(np.concatenate([[1], by_ism]) @ self._curves[f"{self._matcher.name}/alone"])

    def colour_scores(self, likenesses: list[Likeness], views: list[View]) -> tuple[Array, Array]:
        """The inputs of the colour's curve, and the share of the body that both show, by which any ratio is weighed."""
        nearness, shared = colour.nearness(
            np.array([likeness.clothes.mean for likeness in likenesses]), np.array([view.histogram for view in views])
        )
        return np.stack([np.ones_like(nearness), nearness, np.exp(-nearness)], axis=-1), shared

    def learn(self, likeness: Likeness, view: View, others: list[Likeness], time_s: float, spare: float = 0.0) -> None:
        """`others` are the other people in view."""
        likeness.clothes.learn(view.histogram, view.is_clear, time_s)
        if view.is_clear and likeness.wants_view(time_s) and self.describe(view, spare):
            likeness.instance = likeness.instance or self._matcher.instance()
            likeness.instance.learn(view.features, [other.features for other in others if other.features is not None])
            likeness.features, likeness.views, likeness.learnt_s = view.features, likeness.views + 1, time_s

    def find(
        self, likeness: Likeness, picture: Pyramid, box: Array, others: Array, spare: float
    ) -> tuple[Array, float]:
        """Where near `box` that person's votes gather, and the log ratio there."""
        if likeness.instance is None or not self._spend(spare):
            return box, -np.inf
        (view,) = self.views(picture, self._matcher.find(likeness.instance, picture, box)[None], others)
        return view.box, float(self.log_ratios([likeness], [view])[0, 0]) if self.describe(view) else -np.inf

    def _spend(self, spare: float) -> bool:
        reserve = spare * max(self._most_saved - 1, 0)
        if self._budget < 1 + reserve:
            return False
        self._budget -= 1
        return True
