"""The last stage: the one memory of people. It follows each in the world, and knows them again."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance, View
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.people import People
from pedbayes_ros.core.scene import Scene, Status
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.core.stage import Stage
from pedbayes_ros.tracking import lives
from pedbayes_ros.tracking.association import associate
from pedbayes_ros.tracking.naming import Naming
from pedbayes_ros.tracking.report import report
from pedbayes_ros.tracking.search import search
from pedbayes_ros.tracking.sightings import Sightings
from pedbayes_ros.tracking.target import Target
from pedbayes_ros.tracking.track import Track

SPARE_WHEN_LEARNING = 0.3  # the share of the ISM's budget that is left for comparing
MOST_REMEMBERED = 60


@dataclass
class TrackerSettings(Settings):
    remember_s: float = setting(
        60.0, "How long the id of somebody who is hidden or has left is kept for them.", (0, 3600)
    )
    hold_s: float = setting(
        5.0,
        "How long a confirmed person within 3 m, who cannot be seen, stays among `people` and the obstacles.",
        (0, 3600),
    )


@dataclass(frozen=True, eq=False)
class World:
    tracked: Detections
    people: People
    target: int  # the id of the followed person; 0 while they are lost, or nobody is followed


class Tracker(Stage):
    def __init__(self, appearance: Appearance, settings: TrackerSettings, first_id: int = 1) -> None:
        self._appearance, self._settings = appearance, settings
        self._naming, self.target = Naming(appearance, first_id), Target(appearance)
        self.reset()

    def reset(self) -> None:
        self._tracks: list[Track] = []
        self._scene: Scene | None = None
        self.found_by_search: list[int] = []  # the ids that their instance models found in the last frame
        for part in (self._appearance, self._naming, self.target):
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
        seen = Sightings.of(frame.pyramid, scored, self._appearance)

        lives.predict(self._tracks, scene, earlier)
        self.target.look_first(seen)
        rows = associate(self._tracks, seen, self._appearance, earlier.time_s)
        lives.sight(list(rows), seen, np.array(list(rows.values()), int))
        self._miss([track for track in self._tracks if track not in rows], seen, frame, elapsed_s)
        rows |= self._start(seen, taken=list(rows.values()))

        views = {track: seen.views[row] for track, row in rows.items()}
        for known in self._naming.update(self._tracks, views, scene, elapsed_s):
            self._tracks.remove(known)
        self.target.update(views, self._tracks, scene)
        self._learn(views, scene)
        self._forget(scene)

        tracked, people = report(self._tracks, scene, self._settings.hold_s)
        return World(tracked, people, self.target.id_among(tracked))

    def _miss(self, missed: list[Track], seen: Sightings, frame: Frame, elapsed_s: float) -> None:
        """Unless their instance model finds them."""
        is_blind = seen.people.scene.status == Status.BLIND
        found = [] if is_blind else search(missed, seen, frame.pyramid, self._appearance)
        self.found_by_search = [track.id for track in found]
        lives.miss([track for track in missed if track not in found], seen, elapsed_s)

    def _start(self, seen: Sightings, taken: list[int]) -> dict[Track, int]:
        """A new track for each validated row that continues none."""
        rows = [row for row in np.flatnonzero(seen.people.is_accepted).tolist() if row not in taken]
        started = lives.start(seen, np.array(rows, int))
        self._tracks += started
        return dict(zip(started, rows, strict=True))

    def _learn(self, views: dict[Track, View], scene: Scene) -> None:
        """The target comes first, and then those of whom least is known."""
        for track in sorted(views, key=lambda track: (not self.target.is_on(track), track.likeness.learnt_s)):
            if track.is_validated:
                others = [other.likeness for other in views if other is not track and other.id]
                spare = 0.0 if self.target.is_on(track) else SPARE_WHEN_LEARNING
                self._appearance.learn(track.likeness, views[track], others, scene.time_s, spare)

    def _forget(self, scene: Scene) -> None:
        kept = [track for track in self._tracks if self._is_kept(track, scene.time_s - track.seen_s)]
        unseen = [track for track in kept if track.seen_s < scene.time_s]
        too_many = sorted(unseen, key=lambda track: -track.seen_s)[MOST_REMEMBERED:]
        self._tracks = [track for track in kept if track not in too_many]

    def _is_kept(self, track: Track, unseen_s: float) -> bool:
        if unseen_s == 0:
            return True
        if not track.id:
            return track.existence > 0 and track.is_well_placed
        may_be_held = track.existence > 0 and unseen_s <= self._settings.hold_s
        return may_be_held or unseen_s <= self._settings.remember_s
