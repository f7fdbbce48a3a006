"""The model of one person: the part of the general model that explained them (Seemann et al., Sec. 4.2).

Two departures tell people apart better. An occurrence is weighted by the segmentation under its feature, in place of
its entry's prior. And a vote needs a grey level like the one that was learnt, besides the same entry.
"""

from collections import deque

import cv2
import numpy as np

from pedbayes_ros.ism.codebook import Matches
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.ism.occurrences import Occurrences, places

Body = tuple[float, float, float]  # the centre, and the height

KERNEL = (0.08, 0.06, 0.4, 20.0)
MEAN_SHIFT_STEPS = 2
KEPT_SIGHTINGS = 5
THINNING = 3  # of the general model that instances are derived from: a third of the work, and as good
CELL_PX = 3
OFF_BODY_WEIGHT = 0.05


class InstanceModel:
    def __init__(self) -> None:
        self._sightings: deque[Occurrences] = deque(maxlen=KEPT_SIGHTINGS)
        self._occurrences: Occurrences | None = None

    @property
    def occurrences(self) -> Occurrences:
        if self._occurrences is None:
            names = ("entry", "place", "weight", "patch")
            columns = (np.concatenate([getattr(one, name) for one in self._sightings]) for name in names)
            self._occurrences = Occurrences(*columns).joint()
        return self._occurrences

    def learn(self, general: GeneralModel, matches: Matches, body: Body) -> None:
        """Keeps each feature and entry that voted for `body`, with the mask patch of the occurrence that it hit."""
        hypothesis = general.hypothesis(matches, body)
        if not len(hypothesis.feature):
            return
        found = general.segment(hypothesis, matches, CELL_PX, (int(2 * body[0]), int(2 * body[1])))
        figure = np.zeros((int(2 * body[1]) // CELL_PX + 1, int(2 * body[0]) // CELL_PX + 1), np.float32)
        figure[found.window] = found.figure > 0
        entries = general.occurrences.entry[hypothesis.occurrence]
        pairs = hypothesis.feature * len(general.rarity) + entries  # a number for each feature and entry
        _, first = np.unique(pairs, return_index=True)
        points = matches.points[hypothesis.feature[first]]
        column, row = (points[:, :2] / CELL_PX).astype(int).T
        weight = cv2.blur(figure, (2, 2))[row, column] + OFF_BODY_WEIGHT
        patch = general.occurrences.patch[hypothesis.occurrence[first]]
        self._sightings.append(Occurrences(entries[first], places(points, body), weight, patch).joint())
        self._occurrences = None

    def similarity(self, matches: Matches, body: Body) -> float:
        """From 0 to 1: the damped score near `body`, over the most that a model's votes can give."""
        if not self._sightings:
            return 0.0
        hypothesis = self.occurrences.climb(matches, body, MEAN_SHIFT_STEPS, KERNEL)
        return hypothesis.damped().score / max(len(matches.points), 1) ** 0.5

    def find(self, matches: Matches, near: Body, size: tuple[int, int]) -> Body:
        """Where the votes gather for somebody of about that height, in about that row."""
        if not self._sightings:
            return near
        _, y, height = near
        cell = KERNEL[1] * height / 2
        votes = cv2.GaussianBlur(self.occurrences.vote(matches, (0.7 * height, 1.4 * height), cell, size), (5, 5), 0)
        votes[np.abs((np.arange(len(votes)) + 0.5) * cell - y) > 0.1 * height] = 0
        row, column = divmod(int(votes.argmax()), votes.shape[1])
        return self.occurrences.climb(matches, ((column + 0.5) * cell, (row + 0.5) * cell, height), 1, KERNEL).at
