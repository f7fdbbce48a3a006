"""The person whom the robot follows. In doubt they are lost, and never exchanged for somebody else."""

import copy

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance, Likeness, View
from pedbayes_ros.core.boxes import iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.scene.state import POSITION, LinesOfSight
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.track import Resemblance, Track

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
        self._id, self._trust, self._time_s = 0, FOUND, 0.0
        self._track: Track | None = None
        self._beside: set[int] = set()  # the ids that were seen at the same time, and so are somebody else
        self._resemblances: dict[Track, Resemblance] = {}

    @property
    def is_chosen(self) -> bool:
        return self._likeness is not None

    def is_on(self, track: Track) -> bool:
        return track is self._track

    def choose(self, tracks: list[Track], person: int, scene: Scene | None) -> int:
        known = [track for track in tracks if track.id]
        if person:
            chosen = next((track for track in known if track.id == person), None)
        else:
            chosen = _nearest_ahead(known, scene) if scene else None
        if chosen is None:
            raise InputError(f"nobody has the id {person}" if person else "nobody with an id is in view")
        self.reset()
        self._id, self._track, self._likeness = chosen.id, chosen, copy.deepcopy(chosen.likeness)
        return chosen.id

    def look_first(self, seen: Observations) -> None:
        """Spends the ISM's budget on the candidate that may be they, before anybody else can."""
        if self._likeness is None or not seen.views:
            return
        overlaps = np.zeros(0)
        if self._track and self._track.existence > 0:
            overlaps = iou(self._track.box[None], seen.people.boxes)
        if overlaps.any():
            row = overlaps.argmax()
        else:
            row = self._appearance.log_ratios([self._likeness], seen.views, False).argmax()
        self._appearance.describe(seen.views[row])

    def update(self, views: dict[Track, View], tracks: list[Track], scene: Scene) -> None:
        if self._likeness is None:
            return
        elapsed_s, self._time_s = scene.time_s - self._time_s, scene.time_s
        if self._track in tracks and self._track.id:
            self._id = self._track.id  # a young track may have got an older id back
        else:
            self._track = next((track for track in tracks if self._id and track.id == self._id), None)
        if self._track in views:
            self._check(self._likeness, self._track, views, elapsed_s)
        if self._track not in views:
            self._look_for(self._likeness, views)

    def id_among(self, tracked: Detections) -> int:
        """0 while they are lost."""
        is_there = (tracked.id == self._id) & (tracked.seconds_since_seen <= UNSEEN_S)
        return self._id if is_there.any() and self._trust > DOUBTED / 2 else 0

    def _check(self, likeness: Likeness, track: Track, views: dict[Track, View], elapsed_s: float) -> None:
        """A track whose looks disagree has strayed to somebody else."""
        view = views[track]
        log_ratio = self._appearance.log_ratios([likeness], [view])[0, 0]
        self._trust += (1 - np.exp(-elapsed_s / TRUST_MEMORY_S)) * (min(log_ratio, FOUND) - self._trust)
        self._resemblances = {}
        if self._trust < DOUBTED:
            self._id, self._track, self._beside = 0, None, set()
        elif min(log_ratio, self._trust) >= TRUSTED and track.is_validated:
            others = [other for other in views if other is not track and other.id]
            self._beside = {other.id for other in others}
            self._appearance.learn(likeness, view, [other.likeness for other in others], self._time_s)

    def _look_for(self, likeness: Likeness, views: dict[Track, View]) -> None:
        """By looks alone, so the likest must beat all others and a high bar."""
        suspects = [track for track in views if track.id and track.id not in self._beside]
        if not suspects:
            return
        ratios = self._appearance.log_ratios([likeness], [views[track] for track in suspects])[0]
        self._resemblances = {track: self._resemblances.get(track, Resemblance()) for track in suspects}
        odds = np.empty(len(suspects))
        for i, track in enumerate(suspects):
            odds[i] = np.exp(self._resemblances[track].add(ratios[i], views[track], self._time_s))
        of_the_others = odds.sum() - odds.max()
        if odds.max() > np.exp(FOUND) * (1 + of_the_others):
            self._track = suspects[odds.argmax()]
            self._id, self._trust = self._track.id, FOUND


def _nearest_ahead(tracks: list[Track], scene: Scene) -> Track | None:
    def order(track: Track) -> tuple[bool, float]:
        line = LinesOfSight.to(track.belief.merged().mean[POSITION], scene)
        return bool(abs(line.bearing) > AHEAD_RAD), float(line.range_m)

    in_view = [track for track in tracks if track.existence > 0 and scene.time_s - track.seen_s <= UNSEEN_S]
    return min(in_view, key=order, default=None)
