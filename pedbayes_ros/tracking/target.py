"""The person whom the robot follows. In doubt they are lost, and never exchanged for somebody else."""

import copy

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance, Likeness
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.state import LinesOfSight
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.recognition import Resemblance
from pedbayes_ros.tracking.tracks import Tracks

AHEAD_RAD = 0.5  # to each side. Somebody further off is chosen only if nobody is within it
# Log odds that a track is the target, by its looks: to be found by them alone, to teach them, and to be given up.
FOUND, TRUSTED, DOUBTED = 4.0, 0.0, -2.0
TRUST_MEMORY_S = 0.3
UNSEEN_S = 0.5  # how long a predicted target is still sent


class Target:
    """It keeps looks of its own, so they outlast the tracker's memory, a reset, and a track that strays."""

    def __init__(self, appearance: Appearance) -> None:
        self._appearance = appearance
        self.release()

    def release(self) -> None:
        self._likeness: Likeness | None = None
        self.reset()

    def reset(self) -> None:
        self._trust, self._time_s = FOUND, 0.0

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
        self.reset()
        self._likeness = copy.deepcopy(tracks.likeness[chosen])
        tracks.is_target, tracks.is_bystander[:] = np.arange(len(tracks)) == chosen, False
        return int(tracks.id[chosen])

    def update(self, tracks: Tracks, seen: Observations) -> None:
        if self._likeness is None:
            tracks.is_target[:] = False
            return
        elapsed_s, self._time_s = seen.people.scene.time_s - self._time_s, seen.people.scene.time_s
        for own in np.flatnonzero(tracks.is_target & tracks.is_seen):
            self._check(self._likeness, tracks, own, seen, elapsed_s)
        if not (tracks.is_target & tracks.is_seen).any():
            self._look_for(self._likeness, tracks, seen)

    def id_among(self, tracks: Tracks, tracked: Detections) -> int:
        """0 while they are lost."""
        is_there = np.isin(tracked.id, tracks.id[tracks.is_target]) & (tracked.seconds_since_seen <= UNSEEN_S)
        return int(tracked.id[is_there].sum()) if self._trust > DOUBTED / 2 else 0

    def _check(self, likeness: Likeness, tracks: Tracks, own: int, seen: Observations, elapsed_s: float) -> None:
        view = seen.views[tracks.row[own]]
        self._appearance.describe(view)
        log_ratio = self._appearance.log_ratios([likeness], [view])[0, 0]
        self._trust += (1 - np.exp(-elapsed_s / TRUST_MEMORY_S)) * (min(log_ratio, FOUND) - self._trust)
        for resemblances in tracks.resemblances:
            resemblances.pop(0, None)
        if self._trust < DOUBTED:
            tracks.is_target[:] = tracks.is_bystander[:] = False
        elif min(log_ratio, self._trust) >= TRUSTED and tracks.is_validated[own]:
            tracks.is_bystander = tracks.is_seen & (tracks.id > 0) & ~tracks.is_target
            self._appearance.learn(likeness, view, list(tracks.likeness[tracks.is_bystander]), self._time_s)

    def _look_for(self, likeness: Likeness, tracks: Tracks, seen: Observations) -> None:
        suspects = np.flatnonzero(tracks.is_seen & (tracks.id > 0) & ~tracks.is_bystander)
        if not len(suspects):
            return
        views = [seen.views[row] for row in tracks.row[suspects]]
        self._appearance.describe(views[self._appearance.log_ratios([likeness], views, False).argmax()])
        ratios = self._appearance.log_ratios([likeness], views)[0]
        odds = np.exp(
            [
                tracks.resemblances[t].setdefault(0, Resemblance()).add(r, v, self._time_s)
                for t, r, v in zip(suspects, ratios, views, strict=True)
            ]
        )
        if odds.max() > np.exp(FOUND) * (1 + odds.sum() - odds.max()):
            tracks.is_target, self._trust = np.arange(len(tracks)) == suspects[odds.argmax()], FOUND
