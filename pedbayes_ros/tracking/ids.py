"""Gives each young track a lost person's id if it surely is theirs, and else a new one once it is confirmed."""

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance, View
from pedbayes_ros.core.boxes import area, clip, intersection
from pedbayes_ros.core.people import RADIUS_M
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.tracking import existence, recognition
from pedbayes_ros.tracking.track import Track

YOUNG_S = 2.5  # how long a new track may turn out to be somebody known
COMPARE_EVERY_S = 0.2  # unless somebody waits for an id. Views that are closer in time say the same
SURE, UNLIKELY, HESITATE_S = 3.0, -1.0, 0.3  # between these log odds of being somebody known, an id waits so long
NESTED_SHARE, SAME_PLACE_M = 0.8, 2 * RADIUS_M
TRAFFIC_MEMORY_S, LEAST_NEWCOMERS_PER_S = 30.0, 0.003


class IdAssignment:
    def __init__(self, appearance: Appearance, first_id: int) -> None:
        self._appearance, self._next_id = appearance, first_id
        self.reset()

    def reset(self) -> None:
        """Ids count on, so that none is used twice."""
        self._newcomers_per_s, self._compared_s = LEAST_NEWCOMERS_PER_S, 0.0

    def update(self, tracks: list[Track], views: dict[Track, View], scene: Scene, elapsed_s: float) -> None:
        faded = self._newcomers_per_s * np.exp(-elapsed_s / TRAFFIC_MEMORY_S)
        self._newcomers_per_s = max(faded, LEAST_NEWCOMERS_PER_S)
        young = {track: view for track, view in views.items() if not track.id or scene.time_s - track.born_s <= YOUNG_S}
        held = [track for track in tracks if track not in views and track.may_be_held(scene.time_s)]
        for track in views if held else ():
            _release(track, held, RADIUS_M * track.is_confirmed)
        for track in young:
            if not track.id and _is_nested(track, [other for other in views if other.id], scene):
                track.confirmation = 0
        if all(track.id for track in young) and scene.time_s - self._compared_s < COMPARE_EVERY_S:
            return
        self._compared_s = scene.time_s

        lost = [track for track in tracks if track.id and track not in views]
        log_odds = recognition.log_odds(lost, young, self._appearance, scene, self._newcomers_per_s)
        for track, of_each in zip(young, log_odds.T, strict=True):
            best, has_waited = of_each.max(initial=-np.inf), scene.time_s - track.born_s >= HESITATE_S
            if not track.id and track.confirmation < existence.SURE:
                continue
            if not track.is_confirmed:
                track.is_confirmed = True
                _release(track, held, SAME_PLACE_M)
            if best > SURE:
                track.take_over(lost[of_each.argmax()])
            elif not track.id and (best < UNLIKELY or has_waited):
                self._give_new_id(track)

    def _give_new_id(self, track: Track) -> None:
        track.id = self._next_id
        self._next_id += 1
        self._newcomers_per_s += 1 / TRAFFIC_MEMORY_S


def _is_nested(track: Track, others: list[Track], scene: Scene) -> bool:
    """Somebody who has never been seen apart from another may be a second box on them."""
    boxes = clip(np.array([one.box for one in (track, *others)]), scene.view.size)
    return bool(
        (intersection(boxes[:1], boxes[1:]) > NESTED_SHARE * np.minimum(area(boxes[:1]), area(boxes[1:]))).any()
    )


def _release(seen: Track, held: list[Track], reach_m: float) -> None:
    """Two cannot stand in one place, and nobody comes from nowhere: whoever is seen at a held place was held there."""
    gaps_m = {other: np.linalg.norm(other.place - seen.place) for other in held}
    possible = [other for other, gap_m in gaps_m.items() if gap_m < 2 * reach_m]
    if len(possible) == 1 and gaps_m[possible[0]] < reach_m:
        possible[0].existence = existence.LOST
