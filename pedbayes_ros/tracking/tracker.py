"""The last stage: gives each person an id, keeps it while they are hidden, and gives it back when they return."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import logit

from pedbayes_ros.arrays import Array
from pedbayes_ros.detection.pyramid import Pyramid
from pedbayes_ros.detections import Detections
from pedbayes_ros.geometry.boxes import area, clip, cut_by_border, iou
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.ism.instance import THINNING
from pedbayes_ros.model import Model
from pedbayes_ros.scene import Scene
from pedbayes_ros.settings import Settings, setting
from pedbayes_ros.tracking import association, kalman, motion
from pedbayes_ros.tracking.colour import Clothes
from pedbayes_ros.tracking.kalman import RATE
from pedbayes_ros.tracking.report import report
from pedbayes_ros.tracking.shapes import Shapes
from pedbayes_ros.tracking.sightings import Sightings
from pedbayes_ros.tracking.track import Track

FOLLOW_S = 1.5  # a person hidden for longer must be recognised, not just followed
YOUNG_S = 2.5  # how long a new track may turn out to be somebody known
HESITATE_S = 0.3  # how long its id may wait for that
PUBLISH_SUPPORT = 3.0
BELIEF_MEMORY_S = 0.5
ASKED_LOG_ODDS, COMPARED_SHARE, MOST_COMPARISONS = -6.0, 0.6, 6  # when the ISM compares it with a lost person
RELEARN_S = 1.0
SEARCH_S, FOUND_LOG_RATIO, FOUND_ROUGHNESS = 1.0, -0.5, 3.0
MOST_REMEMBERED = 60


@dataclass(frozen=True)
class TrackerSettings(Settings):
    remember_s: float = setting(60.0, "How long a hidden person's id is kept for them.", (0, 3600))
    ism_regions_per_s: float = setting(
        20.0, "The ISM's budget of regions a second. Raising it costs time; 0 turns the ISM off.", (0, 10_000)
    )
    use_colour: bool = setting(True, "Let the colour of clothes help to tell people apart.")


class Tracker:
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

    def update(self, image: Array, scored: Detections) -> Detections:
        scene, earlier = scored.scene, self._scene or scored.scene
        self._scene, now_s = scene, scene.time_s
        self._shapes.start(image, now_s - earlier.time_s)
        self._predict(scene, earlier)
        seen = Sightings.of(image, scored, self._silhouette)
        followed = [
            track for track in self._tracks if now_s - track.seen_s <= FOLLOW_S or track.seen_s >= earlier.time_s
        ]
        rows, columns = association.follow(followed, seen, earlier.time_s, self._shapes, self._settings.use_colour)
        owners = self._assign([followed[i] for i in rows], columns, seen)
        self._recognise(owners, seen)
        self._learn_shapes(owners, seen)
        self._search(seen)
        self._forget(now_s)
        return report(self._tracks, scene, now_s - earlier.time_s, self._silhouette)

    def outlines(self, image: Array, tracked: Detections) -> dict[int, Array]:
        """The segmentation of each person in view, as a polygon."""
        picture, seen = Pyramid(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)), tracked[tracked.seconds_since_seen == 0]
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
            track.row_sigma_px = people.row_sigma_px[j]
            track.support += log_odds[j]
            track.belief += min(elapsed_s / BELIEF_MEMORY_S, 0.5) * (track.probability - track.belief)
            track.reshape(people.boxes[j], elapsed_s)
            track.clothes.learn(seen.histograms[j], is_clear[j], elapsed_s)
        return owners

    def _recognise(self, owners: dict[Track, int], seen: Sightings) -> None:
        """Gives each young track a lost person's id if it surely is theirs, and else a new one."""
        now_s = seen.people.scene.time_s
        young = [t for t in owners if (not t.id or now_s - t.born_s <= YOUNG_S) and t.support >= PUBLISH_SUPPORT]
        lost = [track for track in self._tracks if track.id and track not in owners]
        best = np.full(len(young), -np.inf)
        if young and lost:
            odds = association.returning(lost, young, self._settings.use_colour)
            self._compare_shapes(lost, young, odds, owners, seen)
            odds = association.returning(lost, young, self._settings.use_colour)
            best = odds.max(axis=0)
            for i, j in zip(*np.nonzero(odds > association.SURE), strict=True):
                young[j].id, young[j].born_s, young[j].shape = lost[i].id, lost[i].born_s, lost[i].shape
                self._tracks.remove(lost[i])
        for track, odds_of_known in zip(young, best, strict=True):
            if not track.id and (odds_of_known < -association.DOUBT / 2 or now_s - track.born_s >= HESITATE_S):
                track.id, self._next_id = self._next_id, self._next_id + 1

    def _compare_shapes(
        self, lost: list[Track], young: list[Track], odds: Array, owners: dict[Track, int], seen: Sightings
    ) -> None:
        for track, own_odds in zip(young, odds.T, strict=True):
            j = owners[track]
            rivals = [
                old
                for old, chance in zip(lost, own_odds, strict=True)
                if chance > ASKED_LOG_ODDS and old.shape.is_ready
            ]
            asked = max((len(ratios) for ratios in track.resemblance.values()), default=0)
            if (
                rivals
                and asked < MOST_COMPARISONS
                and seen.uncovered[j] > COMPARED_SHARE
                and self._shapes.affords(seen.people.boxes[j])
            ):
                for old in rivals:
                    track.resemblance.setdefault(old.id, []).append(
                        self._shapes.log_ratio(old.shape, seen.people.boxes[j])
                    )

    def _learn_shapes(self, owners: dict[Track, int], seen: Sightings) -> None:
        """Three sightings in a row make an instance model, and one a second keeps it fresh."""
        people, whole = seen.people, seen.is_clear
        for track, j in sorted(
            owners.items(),
            key=lambda pair: (pair[0].shape.is_ready, pair[0].born_s * (not pair[0].shape.is_ready), pair[0].learnt_s),
        ):
            ready = track.shape.is_ready
            due = not ready or people.scene.time_s - track.learnt_s >= RELEARN_S
            if track.id and whole[j] and due and self._shapes.affords(people.boxes[j], 0.6 if ready else 0.2):
                self._shapes.learn(track.shape, people.boxes[j])
                track.learnt_s = people.scene.time_s

    def _search(self, seen: Sightings) -> None:
        """Instance models look for their people where the detector has just lost them."""
        scene = seen.people.scene
        missed = [t for t in self._tracks if 0 < scene.time_s - t.detected_s <= SEARCH_S and t.shape.is_ready]
        for track in sorted(missed, key=lambda track: -track.seen_s):
            expected = motion.boxes_of(track.state[None], np.array([track.aspect]))
            if area(clip(expected, scene.view.size)) < 0.7 * area(expected) or not self._shapes.affords(
                expected[0], 0.4
            ):
                continue
            box, log_ratio = self._shapes.search(track.shape, expected[0])
            if log_ratio > FOUND_LOG_RATIO and iou(box[None], seen.people.accepted().boxes).max(initial=0) < 0.7:
                found = Detections.of(scene, box, [0]).replace(probability=np.ones(1))
                values, variances = motion.observed(found)
                track.state = kalman.corrected(track.state[None], values, FOUND_ROUGHNESS * variances)[0]
                track.seen_s = scene.time_s

    def _forget(self, now_s: float) -> None:
        """Somebody who has walked out of the picture is forgotten: whoever walks in there may be anybody."""

        def lifetime_s(track: Track) -> float:
            if not track.id:
                return HESITATE_S if track.support > 0 else 0
            return min(FOLLOW_S, self._settings.remember_s) if track.is_leaving else self._settings.remember_s

        kept = [track for track in self._tracks if now_s - track.seen_s <= lifetime_s(track)]
        lost = sorted((track for track in kept if track.seen_s < now_s), key=lambda track: -track.seen_s)
        self._tracks = [track for track in kept if track not in lost[MOST_REMEMBERED:]]
