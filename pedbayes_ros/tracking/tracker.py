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
from pedbayes_ros.tracking import association, lives, recognition
from pedbayes_ros.tracking.existence import CONFIRMED, LOST
from pedbayes_ros.tracking.report import report
from pedbayes_ros.tracking.search import search
from pedbayes_ros.tracking.sightings import Sightings
from pedbayes_ros.tracking.target import Target
from pedbayes_ros.tracking.track import Track

MOST_SIDEWAYS_SIGMA_M = 0.6  # somebody who is placed more vaguely must be recognised, and not just followed
FRESH_S = 1.2  # after a longer gap, somebody else may stand in their place
CLOSE_CALL = 4.0  # the ISM is asked where two accounts are closer than this
YOUNG_S = 2.5  # how long a new track may turn out to be somebody known
COMPARE_EVERY_S = 0.2  # unless somebody waits for an id. Views that are closer in time say the same
SURE, UNLIKELY, HESITATE_S = 3.0, -1.0, 0.3  # between these log odds of that, its id waits so long
SPARE_WHEN_LEARNING = 0.3  # the share of the ISM's budget that is left for comparing
TRAFFIC_MEMORY_S, LEAST_NEWCOMERS_PER_S = 30.0, 0.003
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
        self._appearance, self._settings, self._next_id = appearance, settings, first_id
        self.target = Target(appearance)
        self.reset()

    def reset(self) -> None:
        """Ids count on, so that none is used twice."""
        self._tracks: list[Track] = []
        self._scene: Scene | None = None
        self.found_by_search: list[int] = []  # the ids that their instance models found in the last frame
        self._newcomers_per_s, self._compared_s = LEAST_NEWCOMERS_PER_S, 0.0
        self._appearance.reset()
        self.target.reset()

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
        self._newcomers_per_s = max(
            self._newcomers_per_s * np.exp(-elapsed_s / TRAFFIC_MEMORY_S), LEAST_NEWCOMERS_PER_S
        )
        seen = Sightings.of(frame.pyramid, scored, self._appearance)

        lives.predict(self._tracks, scene, earlier)
        self.target.look_first(seen)
        rows = self._associate(seen, earlier.time_s)
        lives.sight(list(rows), seen, np.array(list(rows.values()), int))
        missed = [track for track in self._tracks if track not in rows]
        found = search(missed, seen, frame.pyramid, self._appearance) if scene.status != Status.BLIND else []
        self.found_by_search = [track.id for track in found]
        lives.miss([track for track in missed if track not in found], seen, elapsed_s)

        newcomers = np.setdiff1d(np.flatnonzero(seen.people.is_accepted), list(rows.values())).astype(int)
        started = lives.start(seen, newcomers)
        self._tracks += started
        views = {track: seen.views[row] for track, row in (*rows.items(), *zip(started, newcomers, strict=True))}
        self._name(views, scene)
        self.target.update(views, self._tracks, scene)
        self._learn(views, scene)
        self._forget(scene)

        tracked, people = report(self._tracks, scene, self._settings.hold_s)
        return World(tracked, people, self.target.id_among(tracked))

    def _associate(self, seen: Sightings, last_s: float) -> dict[Track, int]:
        """The row of `seen` that continues each track."""
        tracks = [
            track
            for track in self._tracks
            if track.seen_s >= last_s or (track.existence > LOST and track.sideways_sigma_m < MOST_SIDEWAYS_SIGMA_M)
        ]
        if not tracks or not seen.views:
            return {}
        by_motion, likenesses = association.by_motion(tracks, seen, last_s), [track.likeness for track in tracks]
        is_fresh = np.array([[track.existence >= CONFIRMED or track.seen_s >= last_s] for track in tracks])
        is_fresh &= np.array([[seen.people.scene.time_s - track.seen_s <= FRESH_S] for track in tracks])
        gains = by_motion + association.by_looks(self._appearance.log_ratios(likenesses, seen.views, False), is_fresh)

        regrets = association.regrets(gains)
        for row in np.argsort(regrets, kind="stable")[: (regrets < CLOSE_CALL).sum()]:
            self._appearance.describe(seen.views[row])
        if (regrets < CLOSE_CALL).any():
            is_asked = (gains > -CLOSE_CALL) & (regrets < CLOSE_CALL)
            ratios = self._appearance.log_ratios(likenesses, seen.views, is_asked)
            gains = by_motion + association.by_looks(ratios, is_fresh)
        return {tracks[i]: row for i, row in zip(*association.best_pairs(gains), strict=True)}

    def _name(self, views: dict[Track, View], scene: Scene) -> None:
        """Gives each young track a lost person's id if it surely is theirs, and else a new one once it is confirmed."""
        young = {track: view for track, view in views.items() if not track.id or scene.time_s - track.born_s <= YOUNG_S}
        if all(track.id for track in young) and scene.time_s - self._compared_s < COMPARE_EVERY_S:
            return
        self._compared_s = scene.time_s
        lost = [track for track in self._tracks if track.id and track not in views]
        odds = (
            recognition.log_odds(lost, young, self._appearance, scene, self._newcomers_per_s)
            if lost and young
            else np.zeros((0, len(young)))
        )
        for track, of_each in zip(young, odds.T, strict=True):
            best, is_confirmed = of_each.max(initial=-np.inf), bool(track.id) or track.existence >= CONFIRMED
            if is_confirmed and best > SURE:
                known = lost[of_each.argmax()]
                track.take_over(known)
                self._tracks.remove(known)
            elif not track.id and is_confirmed and (best < UNLIKELY or scene.time_s - track.born_s >= HESITATE_S):
                track.id, self._next_id = self._next_id, self._next_id + 1
                self._newcomers_per_s += 1 / TRAFFIC_MEMORY_S

    def _learn(self, views: dict[Track, View], scene: Scene) -> None:
        """Those of whom least is known come first."""
        for track in sorted(views, key=lambda track: (not self.target.is_on(track), track.likeness.learnt_s)):
            if track.is_validated:
                others = [other.likeness for other in views if other is not track and other.id]
                spare = 0.0 if self.target.is_on(track) else SPARE_WHEN_LEARNING
                self._appearance.learn(track.likeness, views[track], others, scene.time_s, spare)

    def _forget(self, scene: Scene) -> None:
        def is_kept(track: Track) -> bool:
            unseen_s = scene.time_s - track.seen_s
            if not track.id:
                return (track.existence > 0 and track.sideways_sigma_m < MOST_SIDEWAYS_SIGMA_M) or not unseen_s
            return unseen_s <= max(self._settings.remember_s, self._settings.hold_s * (track.existence > 0))

        kept = [track for track in self._tracks if is_kept(track)]
        lost = sorted((track for track in kept if track.seen_s < scene.time_s), key=lambda track: -track.seen_s)
        self._tracks = [track for track in kept if track not in lost[MOST_REMEMBERED:]]
