"""Following on real video. Each sequence's five longest-seen people are the target in turn, and the picture is black
for the last 2 s of every 5. In a second run, with no blackouts, each is blotted out for half of their stay."""

import dataclasses
import itertools
from collections import defaultdict
from functools import partial

import cv2
import numpy as np

from benchmarks.common import Report, Table, detections_of, parser
from benchmarks.held_out import HeldOut
from benchmarks.labels import frames_seen, visibility
from benchmarks.peers import BotSort, fps_of
from pedbayes_ros import recipes
from pedbayes_ros.appearance.appearance import AppearanceSettings
from pedbayes_ros.core.boxes import around, centres, clip, iou
from pedbayes_ros.datasets.playback import Outside, play
from pedbayes_ros.datasets.sequence import BOX, FRAME, ID
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.evaluation.identity import identity_figures
from pedbayes_ros.evaluation.matching import MIN_IOU, to_find
from pedbayes_ros.pipeline import Pipeline
from pedbayes_ros.tracking.tracker import TrackerSettings

CYCLE_S, LIT_S = 5.0, 3.0
LEAST_VISIBLE = 0.5
LONGEST_STAY_S, BLOT_SIZE = 20.0, (1.2, 1.1)  # against their box
CHOOSING_S = 0.5  # an id must be on them this long. A box that touches them in passing is somebody else's


def is_lit(time_s):
    return round(time_s, 6) % CYCLE_S < LIT_S


def with_blackouts(sequence):
    def shots():
        first_ns = None
        for shot in sequence.shots():
            first_ns = first_ns or shot.stamp_ns
            if is_lit((shot.stamp_ns - first_ns) / 1e9):
                black = np.zeros_like(image := shot.read())
                yield dataclasses.replace(shot, read=lambda image=image: image)
            else:
                yield dataclasses.replace(shot, read=lambda black=black: black)

    return dataclasses.replace(sequence, shots=shots)


def with_a_blot(sequence, labels, person):
    """The frames of that person's stay, and the number of the first in which their box is painted over."""
    own = {int(row[FRAME]): row[BOX] for row in labels.rows[labels.is_person & (labels.rows[:, ID] == person)]}
    stay = sorted(own)[: round(LONGEST_STAY_S * fps_of(sequence))]
    first = stay[len(stay) // 2]

    def blotted(shot):
        image, box = shot.read(), own.get(shot.number, np.zeros(4))
        grey = np.median(image[::8, ::8], axis=(0, 1)).tolist()
        return cv2.rectangle(image, around(centres(box[None]), box[None, 2:] * BLOT_SIZE)[0].astype(int), grey, -1)

    def shots():
        for shot in itertools.takewhile(lambda shot: shot.number <= stay[-1], sequence.shots()):
            if shot.number >= stay[0]:
                yield dataclasses.replace(shot, read=partial(blotted, shot)) if shot.number >= first else shot

    return dataclasses.replace(sequence, shots=shots), first


def scored_frames(sequence, model):
    """Number, frame and scored candidates. The stages before the tracker do not depend on the target."""
    pipeline = Pipeline(model)
    for number, frame in play(sequence, pipeline.admission, "detecting"):
        yield (
            number,
            frame,
            pipeline.validator.update(pipeline.localiser.update(frame, pipeline.detector.update(frame))),
        )


class Judge:
    """Counts, for one person, from when a tracker has steadily had them."""

    def __init__(self, labels, person):
        self._rows, self._person = labels.rows[labels.is_person], person
        is_shown = to_find(labels) & (visibility(labels) >= LEAST_VISIBLE) & (labels.rows[:, ID] == person)
        self._shown = set(labels.rows[is_shown, FRAME].tolist())
        self.chosen = 0  # the tracker's id
        self._since_s = {}  # of the id that is on them
        self.counts = np.zeros(5, int)  # frames that show them: all, right, wrong; the others: all, wrong

    def _overlaps(self, number, boxes, size):
        rows = self._rows[self._rows[:, FRAME] == number]
        overlaps, is_own = iou(clip(boxes, size), clip(rows[:, BOX], size)), rows[:, ID] == self._person
        return overlaps[:, is_own].max(axis=1, initial=0), overlaps[:, ~is_own].max(axis=1, initial=0)

    def choose(self, number, scene, ids, boxes):
        own, others = self._overlaps(number, boxes, scene.view.source_size)
        on_them = ids[(own >= MIN_IOU) & (own > others)].tolist() if number in self._shown else []
        self._since_s = {one: self._since_s.get(one, scene.time_s) for one in on_them}
        for one, since_s in self._since_s.items():
            if scene.time_s - since_s >= CHOOSING_S:
                self.chosen, self.counts[:] = int(one), 0
        return self.chosen

    def count(self, number, target_boxes, size):
        own, others = self._overlaps(number, target_boxes, size)
        is_right = bool((own >= MIN_IOU).any())
        is_wrong = not is_right and bool((others >= MIN_IOU).any())
        self.counts += (1, is_right, is_wrong, 0, 0) if number in self._shown else (0, 0, 0, 1, is_wrong)

    def count_absent(self, number, target_boxes, size):
        """A box that still lies on the blot is a prediction, and on nobody."""
        own, others = self._overlaps(number, target_boxes, size)
        self.counts[-2:] += 1, bool(((others >= MIN_IOU) & (others > own)).any())


def new_tracker(model, **settings):
    return recipes.tracker(model, AppearanceSettings(**settings), TrackerSettings())


def while_blotted(frames, first, model, judge, **settings):
    """How many frames lack the chosen target, and in how many of those somebody else is followed."""
    tracker = new_tracker(model, **settings)
    for number, frame, scored in frames:
        world, view = tracker.update(frame, scored), frame.scene.view
        boxes = view.boxes_in_source(world.tracked.boxes)
        if number < first and not judge.chosen and judge.choose(number, frame.scene, world.tracked.id, boxes):
            tracker.follow(judge.chosen)
        if number >= first and judge.chosen:
            judge.count_absent(number, boxes[world.tracked.id == world.target], view.source_size)
    return judge.counts[-2:]


def ours(frames, model, judge, **settings):
    tracker = new_tracker(model, **settings)
    for number, frame, scored in frames:
        world, view = tracker.update(frame, scored), frame.scene.view
        if is_lit(frame.scene.time_s):
            boxes, target = view.boxes_in_source(world.tracked.boxes), world.target
            if not judge.chosen and judge.choose(number, frame.scene, world.tracked.id, boxes):
                target = tracker.follow(judge.chosen)
            judge.count(number, boxes[world.tracked.id == target], view.source_size)
    return judge.counts


def botsort_rows(sequence, frames):
    """By frame, on YOLOX-nano's boxes."""
    tracker, outside, found = BotSort(fps_of(sequence)), Outside(detections_of(sequence, "yolox")), {}
    for shot, (number, frame, _) in zip(with_blackouts(sequence).shots(), frames, strict=True):
        rows = outside.of(number) if is_lit(frame.scene.time_s) else np.zeros((0, 5))
        found[number] = tracker.update(shot.read(), rows[:, :4], rows[:, 4])
    return found


def by_id(rows, frames, judge):
    """A tracker that has no target is followed by its id."""
    for number, frame, _ in frames:
        if is_lit(frame.scene.time_s):
            ids, boxes, size = rows[number][:, 0], rows[number][:, 1:], frame.scene.view.source_size
            judge.count(number, boxes[ids == (judge.chosen or judge.choose(number, frame.scene, ids, boxes))], size)
    return judge.counts


def idf1(frames, labels, model, **settings):
    """Over the frames that are not black."""
    tracker = new_tracker(model, **settings)
    found = {number: tracker.update(frame, scored).tracked for number, frame, scored in frames}
    lit = {number: tracked for number, tracked in found.items() if is_lit(tracked.scene.time_s)}
    return identity_figures(labels, Table(labels, lit).rows, list(lit))["idf1"]


def percentages(counts):
    shown, right, wrong, _, _ = counts
    return 100 * right / shown, 100 * wrong / shown


def main():
    options = parser(__doc__)
    options.add_argument("--reid-model", default="", help="for further rows, with that network")
    arguments = options.parse_args()
    held_out, report = HeldOut(arguments.data, arguments.out), Report(arguments.out / "following.md")
    forms = {"Ours": {}} | ({"With reid_model": {"reid_model": arguments.reid_model}} if arguments.reid_model else {})
    rows, idf1s = defaultdict(dict), defaultdict(dict)
    for name, sequence in held_out.sequences.items():
        model, labels = held_out.model(name), read_labels(sequence)
        frames, people = list(scored_frames(with_blackouts(sequence), model)), list(frames_seen(labels))[:5]
        peer = botsort_rows(sequence, frames)
        counts = {"BoT-SORT": sum(by_id(peer, frames, Judge(labels, person)) for person in people)}
        idf1s["Motion and colour"][name] = idf1(frames, labels, model, ism_regions_per_s=0)
        for title, settings in forms.items():
            counts[title] = sum(ours(frames, model, Judge(labels, person), **settings) for person in people)
            idf1s[title][name] = idf1(frames, labels, model, **settings)
        for title, found in counts.items():
            rows[f"{title}: right"][name], rows[f"{title}: on somebody else"][name] = percentages(found)

        absences = np.zeros((len(forms), 2))
        for person in people:
            blotted, first = with_a_blot(sequence, labels, person)
            frames = list(scored_frames(blotted, model))
            absences += [while_blotted(frames, first, model, Judge(labels, person), **one) for one in forms.values()]
        for title, (absent, wrong) in zip(forms, absences, strict=True):
            rows[f"{title}: on somebody else, while blotted out"][name] = 100 * wrong / max(absent, 1)
    report.by_sequence("The target, in % of the frames that show them, or that do not", rows)
    report.by_sequence("IDF1 with the blackouts", idf1s)


if __name__ == "__main__":
    main()
