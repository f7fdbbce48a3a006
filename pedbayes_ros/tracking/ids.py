"""Gives each young track a lost person's id if it surely is theirs, and else a new one once it is confirmed."""

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, clip, cut_by_border, intersection
from pedbayes_ros.core.people import RADIUS_M
from pedbayes_ros.core.scene import Status
from pedbayes_ros.intake.blindness import blind_strips
from pedbayes_ros.tracking import existence, recognition
from pedbayes_ros.tracking.detection_probability import shares_in_view
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.tracks import Tracks

YOUNG_S = 2.5  # how long a new track may turn out to be somebody known
COMPARE_EVERY_S = 0.2  # unless somebody waits for an id. Views that are closer in time say the same
SURE, UNLIKELY, HESITATE_S = 3.0, -1.0, 0.3  # between these log odds of being somebody known, an id waits so long
NESTED_SHARE = 0.8
TRAFFIC_MEMORY_S, LEAST_NEWCOMERS_PER_S = 30.0, 0.003


class IdAssignment:
    def __init__(self, appearance: Appearance, first_id: int) -> None:
        self._appearance, self._next_id = appearance, first_id
        self.reset()

    def reset(self) -> None:
        """Ids count on, so that none is used twice."""
        self._newcomers_per_s, self._compared_s = LEAST_NEWCOMERS_PER_S, 0.0

    def update(self, tracks: Tracks, seen: Observations, elapsed_s: float) -> None:
        scene = seen.people.scene
        faded = self._newcomers_per_s * np.exp(-elapsed_s / TRAFFIC_MEMORY_S)
        self._newcomers_per_s = max(faded, LEAST_NEWCOMERS_PER_S)
        has_no_id = tracks.is_seen & (tracks.id == 0)
        _confirm(tracks, has_no_id, seen)
        if not (has_no_id & tracks.is_confirmed).any() and scene.time_s - self._compared_s < COMPARE_EVERY_S:
            return
        self._compared_s, age_s = scene.time_s, scene.time_s - tracks.born_s

        young = np.flatnonzero(tracks.is_confirmed & tracks.is_seen & (has_no_id | (age_s <= YOUNG_S)))
        lost = np.flatnonzero(~tracks.is_seen & (tracks.id > 0))
        log_odds, by_motion = recognition.log_odds(tracks, lost, young, seen, self._appearance, self._newcomers_per_s)
        for track, of_each, of_motion in zip(young.tolist(), log_odds.T, by_motion.T, strict=True):
            best = of_each.max(initial=-np.inf)
            if best > SURE:
                tracks.hand_over(lost[of_each.argmax()], track, of_motion[of_each.argmax()])
            elif has_no_id[track] and (best < UNLIKELY or age_s[track] >= HESITATE_S):
                tracks.id[track] = self._next_id
                self._next_id += 1
                self._newcomers_per_s += 1 / TRAFFIC_MEMORY_S


def _confirm(tracks: Tracks, has_no_id: Array, seen: Observations) -> None:
    """Two cannot stand in one place, so a held place that somebody is seen in was theirs."""
    scene = seen.people.scene
    if has_no_id.any():
        tracks.confirmation[has_no_id] *= _may_be_somebody(tracks, has_no_id, seen)
    is_new = has_no_id & ~tracks.is_confirmed & (tracks.confirmation >= existence.SURE)
    tracks.is_confirmed |= is_new
    held = np.flatnonzero(~tracks.is_seen & tracks.may_be_held(scene.time_s))
    for track in np.flatnonzero(tracks.is_seen & tracks.is_confirmed) if len(held) else ():
        gaps = np.linalg.norm(tracks.place[held] - tracks.place[track], axis=1) / (RADIUS_M * (1 + is_new[track]))
        if np.count_nonzero(gaps < 2) == 1:
            tracks.existence[held[gaps < 1]] = existence.LOST


def _may_be_somebody(tracks: Tracks, own: Array, seen: Observations) -> Array:
    """Not a box within another's, a leg beside its fellow, or the cover of the lens. Those would be held for long."""
    scene, others = seen.people.scene, tracks.is_seen & ~own
    new, known = clip(tracks.box[own], scene.view.size), clip(tracks.box[others], scene.view.size)
    is_nested = intersection(new, known) > NESTED_SHARE * np.minimum.outer(area(new), area(known))
    touches = np.linalg.norm(tracks.place[own, None] - tracks.place[others], axis=2) < 2 * RADIUS_M
    is_headless = cut_by_border(tracks.box[own], scene.view.size)[:, 1:2]
    is_part = (is_nested | (touches & is_headless)).any(axis=1)
    if scene.status == Status.BLIND:
        return ~is_part & (shares_in_view(new, scene.view.size, blind_strips(seen.frame))[:, 0] > 0.5)
    return ~is_part
