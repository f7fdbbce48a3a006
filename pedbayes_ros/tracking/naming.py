"""Gives each young track a lost person's id if it surely is theirs, and else a new one once it is confirmed."""

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance, View
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.tracking import recognition
from pedbayes_ros.tracking.existence import CONFIRMED
from pedbayes_ros.tracking.track import Track

YOUNG_S = 2.5  # how long a new track may turn out to be somebody known
COMPARE_EVERY_S = 0.2  # unless somebody waits for an id. Views that are closer in time say the same
SURE, UNLIKELY, HESITATE_S = 3.0, -1.0, 0.3  # between these log odds of being somebody known, an id waits so long
TRAFFIC_MEMORY_S, LEAST_NEWCOMERS_PER_S = 30.0, 0.003


class Naming:
    def __init__(self, appearance: Appearance, first_id: int) -> None:
        self._appearance, self._next_id = appearance, first_id
        self.reset()

    def reset(self) -> None:
        """Ids count on, so that none is used twice."""
        self._newcomers_per_s, self._compared_s = LEAST_NEWCOMERS_PER_S, 0.0

    def update(self, tracks: list[Track], views: dict[Track, View], scene: Scene, elapsed_s: float) -> list[Track]:
        """Gives the lost tracks whose place a young one has taken."""
        faded = self._newcomers_per_s * np.exp(-elapsed_s / TRAFFIC_MEMORY_S)
        self._newcomers_per_s = max(faded, LEAST_NEWCOMERS_PER_S)
        young = {track: view for track, view in views.items() if not track.id or scene.time_s - track.born_s <= YOUNG_S}
        if all(track.id for track in young) and scene.time_s - self._compared_s < COMPARE_EVERY_S:
            return []
        self._compared_s = scene.time_s

        lost, taken_over = [track for track in tracks if track.id and track not in views], []
        log_odds = recognition.log_odds(lost, young, self._appearance, scene, self._newcomers_per_s)
        for track, of_each in zip(young, log_odds.T, strict=True):
            if not track.id and track.existence < CONFIRMED:
                continue
            best = of_each.max(initial=-np.inf)
            has_waited = scene.time_s - track.born_s >= HESITATE_S
            if best > SURE:
                known = lost[of_each.argmax()]
                track.take_over(known)
                taken_over.append(known)
            elif not track.id and (best < UNLIKELY or has_waited):
                self._give_new_id(track)
        return taken_over

    def _give_new_id(self, track: Track) -> None:
        track.id = self._next_id
        self._next_id += 1
        self._newcomers_per_s += 1 / TRAFFIC_MEMORY_S
