"""The person whom the robot follows. In doubt they are lost, and never exchanged for somebody else.

While nobody has crossed their track and it has had no gap, it stays theirs unless its appearance speaks against that.
After a crossing or a gap, every track competes by its appearance since then, and the best is taken only if it beats
all the others and "a stranger" by the model's margin, and is liker than any of those who were seen beside them.
"""

import copy

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance
from pedbayes_ros.appearance.likeness import Likeness
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.state import LinesOfSight
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.tracks import Tracks

AHEAD_RAD = 0.5  # to each side. Somebody further off is chosen only if nobody is within it
UNSEEN_S = 0.5  # how long a predicted target is still sent
CROSSING_IOU = 0.3
MEMORY_S = 0.5  # of a track's resemblance


class Target:
    """It keeps a likeness of its own, which outlasts the tracker's memory, a reset, and a track that strays."""

    def __init__(self, appearance: Appearance) -> None:
        self._appearance = appearance
        self.release()

    def release(self) -> None:
        self._likeness: Likeness | None = None
        self.reset()

    def reset(self) -> None:
        self._is_sure = self._is_sent = False

    @property
    def is_chosen(self) -> bool:
        return self._likeness is not None

    def choose(self, tracks: Tracks, scene: Scene, person: int) -> int:
        """That id, or for 0 the nearest person ahead."""
        in_view = (tracks.id > 0) & (tracks.existence > 0) & (scene.time_s - tracks.seen_s <= UNSEEN_S)
        candidates = np.flatnonzero(tracks.id == person if person else in_view)
        if not len(candidates):
            raise InputError(f"nobody has the id {person}" if person else "nobody with an id is in view")
        line = LinesOfSight.to(tracks.place[candidates], scene)
        chosen = candidates[np.lexsort([line.range_m, np.abs(line.bearing) > AHEAD_RAD])[0]]
        self._likeness, self._is_sure, self._is_sent = copy.copy(tracks.likeness[chosen]), True, True
        tracks.lead[:], tracks.resemblance[:] = 0, 0
        _make_target(tracks, chosen)
        return int(tracks.id[chosen])

    def update(self, tracks: Tracks, seen: Observations, elapsed_s: float) -> None:
        if self._likeness is None:
            return
        time_s = seen.people.scene.time_s
        is_recent = time_s - tracks.seen_s <= UNSEEN_S
        others = tracks.box[is_recent & (tracks.id > 0) & ~tracks.is_target]
        is_crossed = bool((iou(tracks.box[tracks.is_target], others) > CROSSING_IOU).any())
        is_unbroken = bool((tracks.is_target & is_recent).any())
        self._is_sure &= is_unbroken and not is_crossed
        self._is_sent &= is_unbroken
        tracks.resemblance[~is_recent | self._is_sure] = 0

        rivals = np.flatnonzero(tracks.is_seen & (tracks.is_target | (not self._is_sure)))
        if not len(rivals):
            return
        resemblances = self._resemblances(self._likeness, tracks, rivals, seen, elapsed_s)
        if not self._is_sure or resemblances.max() < 0:
            self._is_sure = self._take_up(self._likeness, tracks, rivals, resemblances)
        is_hidden = is_crossed or not tracks.is_seen[tracks.is_target].any()
        self._is_sent = self._is_sure or (self._is_sent and is_hidden)
        if self._is_sure and not is_crossed:
            self._learn(self._likeness, tracks, seen)

    def id_among(self, tracks: Tracks, tracked: Detections) -> int:
        """0 while they are lost."""
        is_theirs = np.isin(tracked.id, tracks.id[tracks.is_target]) & (tracked.seconds_since_seen <= UNSEEN_S)
        return int(tracked.id[is_theirs].sum()) if self._is_sent else 0

    def _take_up(self, likeness: Likeness, tracks: Tracks, rivals: Array, resemblances: Array) -> bool:
        """Motion counts for no more than the margin, so it never outvotes their appearance."""
        margin = self._appearance.curves["margin"]
        log_odds = resemblances + np.clip(tracks.lead[rivals], -margin, margin)
        best = rivals[log_odds.argmax()]
        runner_up = log_odds[rivals != best].max(initial=0)  # 0 is a stranger's
        if not tracks.id[best] or log_odds.max() <= max([runner_up + margin, *likeness.confusions]):
            return False
        _make_target(tracks, best)
        return True

    def _learn(self, likeness: Likeness, tracks: Tracks, seen: Observations) -> None:
        for row in tracks.row[tracks.is_target & tracks.is_validated]:
            is_beside = tracks.is_seen & (tracks.id > 0) & ~tracks.is_target
            tracks.lead[is_beside] = -np.inf
            others, time_s = list(tracks.likeness[is_beside]), seen.people.scene.time_s
            self._appearance.learn(likeness, seen.views[row], others, time_s, is_target=True)

    def _resemblances(
        self, likeness: Likeness, tracks: Tracks, own: Array, seen: Observations, elapsed_s: float
    ) -> Array:
        """The fading mean of each track's log ratios. The likest by colour get the ISM's budget first."""
        views = [seen.views[row] for row in tracks.row[own]]
        by_colour = self._appearance.log_ratios([likeness], views, False)[0]
        for i in np.argsort(-by_colour)[:2]:
            self._appearance.describe(views[i])
        ratios = self._appearance.log_ratios([likeness], views)[0]
        tracks.resemblance[own] *= np.exp(-elapsed_s / MEMORY_S)
        tracks.resemblance[own] += np.column_stack([ratios, np.ones(len(own))])
        return tracks.resemblance[own, 0] / tracks.resemblance[own, 1]


def _make_target(tracks: Tracks, track: int) -> None:
    tracks.is_target = tracks.id == tracks.id[track]
    tracks.lead = np.where(tracks.is_target, np.inf, np.minimum(tracks.lead, 0))
