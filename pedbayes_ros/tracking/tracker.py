"""The last stage: gives each person an id, keeps it while they are hidden, and gives it back when they return."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from pedbayes_ros.appearance.colour import Clothes
from pedbayes_ros.appearance.shapes import Shapes
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model import Model
from pedbayes_ros.core.scene import Scene, Status
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.core.stage import Stage
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.ism.instance import THINNING
from pedbayes_ros.tracking import association, instances, kalman, motion
from pedbayes_ros.tracking.kalman import RATE
from pedbayes_ros.tracking.report import report
from pedbayes_ros.tracking.sightings import Sightings
from pedbayes_ros.tracking.track import Track

FOLLOW_S = 1.5  # a person hidden for longer must be recognised, not just followed
YOUNG_S = 2.5  # how long a new track may turn out to be somebody known
HESITATE_S = 0.3  # how long its id may wait for that
PUBLISH_SUPPORT, PUBLISH_S = 3.0, 0.5  # a track is published at these summed log odds; at that age any above 0 do
BELIEF_MEMORY_S = 0.5
MOST_REMEMBERED = 60


@dataclass(frozen=True)
class TrackerSettings(Settings):
    remember_s: float = setting(60.0, "How long a hidden person's id is kept for them.", (0, 3600))
    ism_regions_per_s: float = setting(
        20.0, "The ISM's budget of regions a second. Raising it costs time; 0 turns the ISM off.", (0, 10_000)
    )
    use_colour: bool = setting(True, "Let the colour of clothes help to tell people apart.")


class Tracker(Stage):
    def __init__(self, model: Model, settings: TrackerSettings, first_id: int = 1) -> None:
        part = model.part("ism")
        self._settings, self._next_id, self._silhouette = settings, first_id, part["silhouette"].astype(np.float32)
        self._shapes = Shapes(GeneralModel(part, thinning=THINNING), settings.ism_regions_per_s)
        self.reset()

    def reset(self) -> None:
        """Ids count on, so that none is used twice."""
        self._tracks: list[Track] = []
        self._scene: Scene | None = None
        self._shapes.reset()

    @property
    def remembered(self) -> int:
        return len(self._tracks)

    def update(self, frame: Frame, scored: Detections) -> Detections:
        self.enter(scored.scene)
        scene, earlier = scored.scene, self._scene or scored.scene
        self._scene, now_s = scene, scene.time_s
        self._shapes.start(frame, now_s - earlier.time_s)
        self._predict(scene, earlier)
        seen = Sightings.of(frame.pyramid, scored, self._silhouette)
        followed = [
            track for track in self._tracks if now_s - track.seen_s <= FOLLOW_S or track.seen_s >= earlier.time_s
        ]
        rows, columns = association.follow(followed, seen, earlier.time_s, self._shapes, self._settings.use_colour)
        owners = self._assign([followed[i] for i in rows], columns, seen)
        self._recognise(owners, seen)
        instances.learn(self._shapes, owners, seen)
        if scene.status != Status.BLIND:
            instances.search(self._shapes, self._tracks, seen)
        self._forget(now_s)
        return report(self._tracks, scene, now_s - earlier.time_s, self._silhouette)

    def outlines(self, frame: Frame, tracked: Detections) -> dict[int, Array]:
        """The segmentation of each person in view, as a polygon."""
        picture, seen = frame.grey_pyramid, tracked[tracked.seconds_since_seen == 0]
        found = {id_: self._shapes.outline(picture, box) for id_, box in zip(seen.id.tolist(), seen.boxes, strict=True)}
        return {id_: polygon for id_, polygon in found.items() if polygon is not None}

    def _predict(self, scene: Scene, earlier: Scene) -> None:
        if self._tracks:
            states = motion.predicted(np.array([track.state for track in self._tracks]), scene, earlier)
            for track, state in zip(self._tracks, states, strict=True):
                track.state = state

    def _assign(self, tracks: list[Track], columns: Array, seen: Sightings) -> dict[Track, int]:
        """Corrects those tracks by their sightings, and starts one for each accepted sighting that is left."""
        people, now_s = seen.people, seen.people.scene.time_s
        states = motion.started(seen.values, seen.variances)
        if tracks:
            states[columns] = kalman.corrected(
                np.array([t.state for t in tracks]), seen.values[columns], seen.variances[columns]
            )
        owners = dict(zip(tracks, columns.tolist(), strict=True))
        for j in sorted(set(np.flatnonzero(people.is_accepted).tolist()) - set(owners.values())):
            box = people.boxes[j]
            self._tracks.append(Track(states[j], box[2] / box[3], Clothes(seen.histograms[j]), now_s, now_s, now_s))
            self._tracks[-1].belief = people.probability[j]
            owners[self._tracks[-1]] = j
        cut, is_clear = cut_by_border(people.boxes, people.scene.view.size), seen.is_clear.tolist()
        leaving = (cut[:, 0] & (states[:, 0, RATE] < 0)) | (cut[:, 2] & (states[:, 0, RATE] > 0))
        log_odds = logit(people.probability.clip(0.02, 0.98))
        for track, j in owners.items():
            elapsed_s = now_s - track.detected_s
            track.state, track.seen_s, track.detected_s, track.is_leaving = states[j], now_s, now_s, leaving[j]
            track.score, track.probability = people.score[j], people.probability[j]
            track.row_sigma_px, track.stands = people.row_sigma_px[j], people.cues.stands[j]
            track.support += log_odds[j]
            track.belief += min(elapsed_s / BELIEF_MEMORY_S, 0.5) * (track.probability - track.belief)
            track.reshape(people.boxes[j], elapsed_s)
            track.clothes.learn(seen.histograms[j], is_clear[j], elapsed_s)
        return owners

    def _recognise(self, owners: dict[Track, int], seen: Sightings) -> None:
        """Gives each young track a lost person's id if it surely is theirs, and else a new one."""
        now_s = seen.people.scene.time_s
        young = [track for track in owners if not track.id or now_s - track.born_s <= YOUNG_S]
        young = [t for t in young if t.support >= (PUBLISH_SUPPORT if now_s - t.born_s < PUBLISH_S else 0)]
        lost = [track for track in self._tracks if track.id and track not in owners]
        best = np.full(len(young), -np.inf)
        if young and lost:
            odds = association.returning(lost, young, self._settings.use_colour)
            instances.compare(self._shapes, lost, {track: owners[track] for track in young}, odds, seen)
            odds = association.returning(lost, young, self._settings.use_colour)
            best = odds.max(axis=0)
            for i, j in zip(*np.nonzero(odds > association.SURE), strict=True):
                young[j].id, young[j].born_s, young[j].shape = lost[i].id, lost[i].born_s, lost[i].shape
                self._tracks.remove(lost[i])
        for track, odds_of_known in zip(young, best, strict=True):
            if not track.id and (odds_of_known < -association.DOUBT / 2 or now_s - track.born_s >= HESITATE_S):
                track.id, self._next_id = self._next_id, self._next_id + 1

    def _forget(self, now_s: float) -> None:
        """Somebody who has walked out of the picture is forgotten: whoever walks in there may be anybody."""

        def lifetime_s(track: Track) -> float:
            if not track.id:
                return HESITATE_S if track.support > 0 else 0
            return min(FOLLOW_S, self._settings.remember_s) if track.is_leaving else self._settings.remember_s

        kept = [track for track in self._tracks if now_s - track.seen_s <= lifetime_s(track)]
        lost = sorted((track for track in kept if track.seen_s < now_s), key=lambda track: -track.seen_s)
        self._tracks = [track for track in kept if track not in lost[MOST_REMEMBERED:]]
