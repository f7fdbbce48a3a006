"""The last stage: the one memory of people. It follows each in the world, and knows them again."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.people import RADIUS_M, People
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.core.stage import Stage
from pedbayes_ros.scene.state import LinesOfSight
from pedbayes_ros.tracking import filter as kalman
from pedbayes_ros.tracking import management
from pedbayes_ros.tracking.association import associate
from pedbayes_ros.tracking.detection_probability import DetectionProbability
from pedbayes_ros.tracking.existence import LOST
from pedbayes_ros.tracking.ids import IdAssignment
from pedbayes_ros.tracking.misses import miss
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.report import report
from pedbayes_ros.tracking.search import search
from pedbayes_ros.tracking.target import Target
from pedbayes_ros.tracking.tracks import Tracks
from pedbayes_ros.tracking.unseen import Unseen

MOST_REMEMBERED = 60


@dataclass
class TrackerSettings(Settings):
    remember_s: float = setting(
        60.0, "How long the id of somebody who is hidden or has left is kept for them.", (0, 3600)
    )
    hold_s: float = setting(
        5.0,
        "How long a confirmed person within 3 m, who is beside or behind the camera, stays an obstacle.",
        (0, 3600),
    )
    hold_ahead_s: float = setting(
        60.0, "The same for somebody ahead, whose place has not been seen to be empty. 0 means for ever.", (0, 3600)
    )


@dataclass(frozen=True, eq=False)
class World:
    tracked: Detections
    people: People
    target: int  # the id of the followed person; 0 while they are lost, or nobody is followed


class Tracker(Stage):
    def __init__(
        self, appearance: Appearance, detection: DetectionProbability, settings: TrackerSettings, first_id: int = 1
    ) -> None:
        self._appearance, self._detection, self._settings, self._unseen = appearance, detection, settings, Unseen()
        self._ids, self.target = IdAssignment(appearance, first_id), Target(appearance)
        self.reset()

    def reset(self) -> None:
        self._last: tuple[Tracks, Scene] | None = None
        self.found_by_search = np.zeros(0)  # the ids that their instance models found in the last frame
        for part in (self._appearance, self._ids, self.target):
            part.reset()

    @property
    def remembered(self) -> int:
        return len(self._last[0]) if self._last else 0

    def follow(self, person: int) -> int:
        """Makes that id the target, or for 0 the nearest person ahead. Gives the id."""
        if self._last is None:
            raise InputError("nobody can be followed before the first frame")
        return self.target.choose(*self._last, person)

    def update(self, frame: Frame, scored: Detections) -> World:
        self.enter(scene := scored.scene)
        seen = Observations.of(frame, scored, self._appearance)
        tracks, earlier = self._last or (management.started(seen, np.zeros(0, int)), scene)
        elapsed_s = scene.time_s - earlier.time_s
        trials = min(elapsed_s / self._detection.spell_s, 1)
        self._appearance.earn(elapsed_s)

        tracks.believe(np.s_[:], kalman.predicted(tracks.beliefs, scene, earlier))
        tracks.locate(scene)
        tracks.row = associate(tracks, seen, self._appearance, earlier.time_s)
        management.correct(tracks, seen, trials)
        if unclaimed := set(np.flatnonzero(seen.people.is_accepted)) - set(tracks.row):
            tracks = tracks.followed_by(management.started(seen, np.array(sorted(unclaimed))))
        tracks.locate(scene)

        is_found = search(tracks, seen, self._appearance)
        self.found_by_search = tracks.id[is_found]
        if len(missed := np.flatnonzero(~tracks.is_validated & ~is_found & (tracks.existence > LOST))):
            miss(tracks, missed, seen, self._detection, trials)
        self._ids.update(tracks, seen, elapsed_s)
        self.target.update(tracks, seen, elapsed_s)
        self._learn(tracks, seen)

        tracks = self._without_the_forgotten(tracks, scene.time_s)
        self._last = tracks, scene
        tracked, people, nearest = report(tracks, self._are_held(tracks, scene), scene)
        people = self._unseen.update(people, nearest, self._settings.hold_s)
        return World(tracked, people, self.target.id_among(tracks, tracked))

    def _learn(self, tracks: Tracks, seen: Observations) -> None:
        """Those of whom least is known come first."""
        known = tracks.likeness[tracks.is_seen & (tracks.id > 0)]
        validated = zip(tracks.likeness[tracks.is_validated], tracks.row[tracks.is_validated], strict=True)
        for likeness, row in sorted(validated, key=lambda pair: pair[0].learnt_s):
            others = (other for other in known if other is not likeness)
            self._appearance.learn(likeness, seen.views[row], others, seen.people.scene.time_s)

    def _are_held(self, tracks: Tracks, scene: Scene) -> Array:
        """Somebody is ahead if any of their ring is within the horizontal view; or all, once they walked out."""
        may_be_held = tracks.may_be_held(scene.time_s) & ~tracks.is_validated
        if not may_be_held.any():
            return may_be_held
        line = LinesOfSight.to(np.array([tracks.place, tracks.place + tracks.way_on]), scene)
        margins = np.arctan(RADIUS_M / line.range_m) * np.where(tracks.has_walked_out, -1, 1)
        is_ahead = (np.abs(line.bearing) < np.arctan(scene.side_slopes).max() + margins).any(axis=0)
        return may_be_held & (scene.time_s - tracks.seen_s <= np.where(is_ahead, self._ahead_s, self._settings.hold_s))

    @property
    def _ahead_s(self) -> float:
        return self._settings.hold_ahead_s or np.inf

    def _without_the_forgotten(self, tracks: Tracks, time_s: float) -> Tracks:
        """A full memory drops nobody who is held, or would be if the robot turned to them."""
        unseen_s = time_s - tracks.seen_s
        may_be_held = tracks.may_be_held(time_s) & (unseen_s <= max(self._ahead_s, self._settings.hold_s))
        is_lost = (tracks.id > 0) & ~tracks.is_seen & (unseen_s <= self._settings.remember_s)
        is_among_the_newest = np.argsort(np.argsort(np.where(is_lost, unseen_s, np.inf))) < MOST_REMEMBERED
        may_be_confirmed = (tracks.id == 0) & (tracks.existence > 0) & tracks.is_well_placed
        is_kept = tracks.is_seen | may_be_held | (is_lost & is_among_the_newest) | may_be_confirmed
        return tracks if is_kept.all() else tracks[is_kept]
