"""What people look like, as one calibrated likelihood ratio: the same person, against somebody else.

Its log is linear in the scores of colour and of the instance ISM, and in how grey, dark and small the view is: the
less a view shows, the more people resemble it.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pedbayes_ros.appearance import colour
from pedbayes_ros.appearance.descriptors import Descriptor
from pedbayes_ros.appearance.likeness import Likeness, View
from pedbayes_ros.appearance.reid import ReidNetwork
from pedbayes_ros.appearance.visibility import in_view
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around, centres
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.ism.features import BODY_PX
from pedbayes_ros.ism.instance import BODY, KEPT_VIEWS, InstanceModel, under
from pedbayes_ros.ism.occurrences import places

MOST_LOG_RATIO = 8.0  # no curve was fitted further out
CLEAR_SHARE, LEAST_SHOWN = 0.85, 0.3  # of a silhouette: uncovered, to teach; in view, to be worth the ISM's time
SAVED_S = 0.25  # how much unused budget is kept


@dataclass
class AppearanceSettings(Settings):
    ism_regions_per_s: float = setting(
        60.0, "The ISM's budget of regions a second. Raising it costs time; 0 turns the ISM off.", (0, 10_000)
    )
    use_colour: bool = setting(True, "Let the colour of clothes help to tell people apart.")
    reid_model: str = setting(
        "", "An ONNX re-identification network, such as OSNet. It looks at the same regions as the ISM.", is_fixed=True
    )


class Appearance:
    """The budget is in regions a second of the stream, so results do not depend on the machine's speed."""

    def __init__(self, curves: Part, silhouette: Array, descriptor: Descriptor, settings: AppearanceSettings) -> None:
        self.curves, self._silhouette = curves.part(descriptor.name), silhouette.astype(np.float32)
        self._descriptor, self._settings = descriptor, settings
        self._network = ReidNetwork(settings.reid_model) if settings.reid_model else None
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
        smallness = np.maximum(np.log(BODY_PX / boxes[:, 3]), 0)
        conditions = np.column_stack([np.ones(len(boxes)), colour.dullness(histograms), smallness])
        is_clear = ((self._silhouette * free).sum(axis=(1, 2)) > CLEAR_SHARE).tolist()
        return [View(picture, *row) for row in zip(boxes, free & inside, histograms, conditions, is_clear, strict=True)]

    def describe(self, view: View, is_urgent: bool = True) -> bool:
        """Gives it the ISM's features, if the budget allows."""
        if view.matches is None and view.histogram.sum() > LEAST_SHOWN and self._spend(is_urgent):
            matches = self._descriptor.matches(view.picture, view.box)
            view.matches = matches[under(view.visible, places(matches.points, BODY))]
            view.embedding = self._network.embedding(view) if self._network else None
        return view.matches is not None

    def log_ratios(self, likenesses: list[Likeness], views: list[View], is_asked: Array | bool = True) -> Array:
        """For each pair. The ISM speaks where it is asked, knows the person, and has described the view."""
        if not likenesses or not views:
            return np.zeros((len(likenesses), len(views)))
        inputs, shared = colour_inputs(likenesses, views)
        ratios = inputs @ self.curves["colour"] * self._settings.use_colour
        with_ism = self.curves["both" if self._settings.use_colour else "alone"]
        is_described = np.full(ratios.shape, [view.matches is not None for view in views])
        for i, j in zip(*(is_asked & is_described).nonzero(), strict=True):
            if instance := likenesses[i].instance:
                ratios[i, j] = np.append(inputs[i, j], instance.score(views[j].matches, views[j].visible)) @ with_ism
                if self._network:
                    ratios[i, j] = self._network.joined(ratios[i, j], likenesses[i], views[j])
        return ratios.clip(-MOST_LOG_RATIO, MOST_LOG_RATIO) * shared

    def learn(
        self, likeness: Likeness, view: View, others: Iterable[Likeness], time_s: float, is_target: bool = False
    ) -> None:
        """`others` are the other people in view."""
        likeness.learn_clothes(view, time_s)
        if not (view.is_clear and likeness.wants_view(time_s) and self.describe(view, is_urgent=is_target)):
            return
        theirs = [other.last_view for other in others if other.last_view]
        if self._network:
            self._network.learn(likeness, view, theirs)
        own, known = self._descriptor.view(view.matches), likeness.instance
        instance = known.with_view(own, view.matches) if known else InstanceModel(self._descriptor.kernel, own)
        likeness.learn_view(view, instance, time_s)
        if theirs and is_target:
            likeness.confusions = (*likeness.confusions, self.log_ratios([likeness], theirs).max())[-KEPT_VIEWS:]

    def find(self, likeness: Likeness, picture: Pyramid, box: Array, others: Array) -> tuple[Array, float]:
        """Where near `box` that person's votes gather, and the log ratio there."""
        if likeness.instance is None or not self._spend(is_urgent=False):
            return box, -np.inf
        x, y, height = np.divide(likeness.instance.find(self._descriptor.matches(picture, box, widening=2)), BODY_PX)
        found = around(centres(box[None]) + box[3] * np.array([x, y]), box[None, 2:] * height)
        (view,) = self.views(picture, found, others)
        return view.box, float(self.log_ratios([likeness], [view])[0, 0]) if self.describe(view) else -np.inf

    def _spend(self, is_urgent: bool) -> bool:
        """Half of the savings are kept for what is urgent."""
        can_afford = self._budget >= (1 if is_urgent else max((1 + self._most_saved) / 2, 1))
        self._budget -= can_afford
        return can_afford


def colour_inputs(likenesses: list[Likeness], views: list[View]) -> tuple[Array, Array]:
    """For each pair: the curves' inputs but the ISM's score, and the share of the body that both show."""
    clothes, histograms = np.array([one.clothes for one in likenesses]), np.array([one.histogram for one in views])
    nearness, shared = colour.nearness(clothes, histograms)
    conditions = np.array([[view.conditions for view in views]]).repeat(len(likenesses), axis=0)
    return np.dstack([conditions, nearness, np.exp(-nearness)]), shared
