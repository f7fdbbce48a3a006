"""The last stage: the one memory of people. It follows each in the world, and knows them again."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance, View
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.people import RADIUS_M, People
from pedbayes_ros.core.scene import Scene, Status
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.core.stage import Stage
from pedbayes_ros.scene.state import LinesOfSight
from pedbayes_ros.tracking import management
from pedbayes_ros.tracking.association import associate
from pedbayes_ros.tracking.detection_probability import DetectionProbability
from pedbayes_ros.tracking.ids import IdAssignment
from pedbayes_ros.tracking.misses import miss
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.report import report
from pedbayes_ros.tracking.search import search
from pedbayes_ros.tracking.splits import Splits
from pedbayes_ros.tracking.target import Target
from pedbayes_ros.tracking.track import Track
from pedbayes_ros.tracking.unseen import Unseen

SPARE_WHEN_LEARNING = 0.3  # the share of the ISM's budget that is left for comparing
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
        self._ids, self._splits, self.target = IdAssignment(appearance, first_id), Splits(), Target(appearance)
        self.reset()

    def reset(self) -> None:
        self._tracks: list[Track] = []
        self._scene: Scene | None = None
        self.found_by_search: list[int] = []  # the ids that their instance models found in the last frame
        for part in (self._appearance, self._ids, self._splits, self.target):
            part.reset()

    @property
    def remembered(self) -> int:
        return len(self._tracks)

    def follow(self, person: int) -> int:
        """Makes that id the target, or for 0 the nearest person ahead. Gives the id."""
        return self.target.choose(self._tracks, person, self._scene)

    def update(self, frame: Frame, scored: Detections) -> World:
        self.enter(scored.scene)
        scene, earlier = scored.scene, self._scene or scored.scene
        self._scene, elapsed_s = scene, scene.time_s - earlier.time_s
        self._appearance.earn(elapsed_s)
        seen = Observations.of(frame, scored, self._appearance)

        management.predict(self._tracks, scene, earlier)
        self.target.look_first(seen)
        rows = associate(self._tracks, seen, self._appearance, earlier.time_s)
        trials = min(elapsed_s / self._detection.spell_s, 1)
        management.correct(list(rows), seen, np.array(list(rows.values()), int), trials)
        self._miss(rows, seen, trials)
        rows |= self._start(seen, taken=list(rows.values()))

        views = {track: seen.views[row] for track, row in rows.items()}
        self._ids.update(self._tracks, views, scene, elapsed_s)
        self._splits.update([track for track in rows if track.is_validated], scene.time_s)
        self.target.update(views, self._tracks, scene)
        self._learn(views, scene)
        self._forget(scene)

        held = [track for track in self._tracks if track not in rows or not track.is_validated]
        tracked, people, nearest = report(self._tracks, [one for one in held if self._is_held(one, scene)], scene)
        people = self._unseen.update(people, nearest, self._settings.hold_s)
        return World(tracked, people, self.target.id_among(tracked))

    def _miss(self, rows: dict[Track, int], seen: Observations, trials: float) -> None:
        """All who are not validated, unless their instance model finds them."""
        missed = [track for track in self._tracks if track not in rows or not track.is_validated]
        is_blind = seen.people.scene.status == Status.BLIND
        found = [] if is_blind else search([track for track in missed if track not in rows], seen, self._appearance)
        self.found_by_search = [track.id for track in found]
        miss([track for track in missed if track not in found], seen, self._detection, trials)

    def _start(self, seen: Observations, taken: list[int]) -> dict[Track, int]:
        """A new track for each validated row that continues none."""
        rows = [row for row in np.flatnonzero(seen.people.is_accepted).tolist() if row not in taken]
        started = management.start(seen, np.array(rows, int))
        self._tracks += started
        return dict(zip(started, rows, strict=True))

    def _learn(self, views: dict[Track, View], scene: Scene) -> None:
        """The target comes first, and then those of whom least is known."""
        for track in sorted(views, key=lambda track: (not self.target.is_on(track), track.likeness.learnt_s)):
            if track.is_validated:
                others = [other.likeness for other in views if other is not track and other.id]
                spare = 0.0 if self.target.is_on(track) else SPARE_WHEN_LEARNING
                self._appearance.learn(track.likeness, views[track], others, scene.time_s, spare)

    def _is_held(self, track: Track, scene: Scene) -> bool:
        """Somebody is ahead if any of their ring is within the horizontal view; or all, once they walked out."""
        if not track.may_be_held(scene.time_s):
            return False
        line = LinesOfSight.to(np.array([track.place, track.place + track.way_on]), scene)
        margins = np.arctan(RADIUS_M / line.range_m) * (-1 if track.has_walked_out else 1)
        is_ahead = (np.abs(line.bearing) < np.arctan(scene.side_slopes).max() + margins).any()
        return scene.time_s - track.seen_s <= (self._ahead_s if is_ahead else self._settings.hold_s)

    @property
    def _ahead_s(self) -> float:
        return self._settings.hold_ahead_s or np.inf

    def _forget(self, scene: Scene) -> None:
        """A full memory drops nobody who is held, or would be if the robot turned to them."""
        newest_first = sorted(self._tracks, key=lambda track: -track.seen_s)
        remembered = [track for track in newest_first if track.id and track.seen_s < scene.time_s][:MOST_REMEMBERED]

        def is_kept(track: Track, unseen_s: float) -> bool:
            if unseen_s == 0 or (
                track.may_be_held(scene.time_s) and unseen_s <= max(self._ahead_s, self._settings.hold_s)
            ):
                return True
            if not track.id:
                return track.existence > 0 and track.is_well_placed
            return track in remembered and unseen_s <= self._settings.remember_s

        self._tracks = [track for track in self._tracks if is_kept(track, scene.time_s - track.seen_s)]
