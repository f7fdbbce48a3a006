"""Instance models alone: telling five people apart, and finding those whom the general model misses."""

import cv2
import numpy as np
from scipy.special import expit

from benchmarks.labels import frames_seen, visibility
from benchmarks.peers import fps_of
from benchmarks.precision_recall import Curve, plot, result_rows
from pedbayes_ros.core.boxes import iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.datasets.playback import play
from pedbayes_ros.datasets.sequence import BOX, FRAME, ID, Labels
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.intake.admission import Admission, AdmissionSettings
from pedbayes_ros.ism.features import Region
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.ism.instance import FIRST_SIGHTINGS, THINNING, InstanceModel
from pedbayes_ros.tracking.tracker import Tracker, TrackerSettings

FIVE_PEOPLE, OCCLUDED = ("PETS09-S2L1", "TUD-Stadtmitte", "ETH-Sunnyday"), ("TUD-Campus", "TUD-Stadtmitte")
LEAST_VISIBLE = 0.2
MIN_HEIGHT_PX = 100
FRAMES_APART = 10_000  # between two sequences, when they are scored as one


def confusion(sequence, general):
    labels = read_labels(sequence)
    rows, visible, people = labels.rows, visibility(labels), list(frames_seen(labels))[:5]
    taught, asked = np.zeros(len(rows), bool), np.zeros(len(rows), bool)
    for person in people:
        own = np.flatnonzero((rows[:, ID] == person) & labels.is_person)
        first = sorted(own[visible[own] == 1], key=lambda row: rows[row, FRAME])[:FIRST_SIGHTINGS]
        taught[first] = True
        asked[own] = (visible[own] >= LEAST_VISIBLE) & (rows[own, FRAME] >= rows[first[-1], FRAME] + fps_of(sequence))
    sightings = {}
    for shot in sequence.shots():
        picture = Pyramid(cv2.cvtColor(shot.read(), cv2.COLOR_BGR2GRAY))
        for row in np.flatnonzero((taught | asked) & (rows[:, FRAME] == shot.number)):
            region = Region.around(rows[row, BOX])
            sightings[row] = general.match(region.cut(picture)), region.body
    models, counts = {person: InstanceModel() for person in people}, np.zeros((5, 5))
    for row in np.flatnonzero(taught):
        models[rows[row, ID]].learn(general, *sightings[row])
    for row in np.flatnonzero(asked):
        counts[
            people.index(rows[row, ID]), np.argmax([model.similarity(*sightings[row]) for model in models.values()])
        ] += 1
    return counts / counts.sum(axis=1, keepdims=True)


def report_five_people(sequences, base, report):
    general = GeneralModel(base.part("ism"), thinning=THINNING)
    right = {name: 100 * np.diagonal(confusion(sequences[name], general)).mean() for name in FIVE_PEOPLE}
    report.by_sequence("Five people told apart by the ISM alone", {"Right, %": right})


def report_added_recall(sequences, base, report, out):
    """The tracker gets the general model's own boxes, with no second look and no network, and only seen people count.

    It takes for a person whatever the general model does at its equal error, and general detections fill its gaps.
    """
    general, frames, truth, wanted = GeneralModel(base.part("ism")), {}, [], []
    for index, name in enumerate(OCCLUDED):
        labels, offset = read_labels(sequences[name]), index * FRAMES_APART
        truth.append(labels.rows + offset * np.eye(labels.rows.shape[1])[FRAME])
        wanted.append(labels.is_person & (visibility(labels) >= LEAST_VISIBLE))
        for number, frame in play(sequences[name], Admission(AdmissionSettings()), "voting in"):
            frames[number + offset] = (
                frame,
                *general.detect(cv2.cvtColor(frame.image, cv2.COLOR_BGR2GRAY), MIN_HEIGHT_PX),
            )

    def curve(rows):
        return Curve.of(Labels(np.vstack(truth)), np.vstack(rows), frames, np.concatenate(wanted))

    curves = {"the general model": curve([result_rows(number, *found) for number, (_, *found) in frames.items()])}
    alone = curves["the general model"]
    precision, threshold = alone.precision[alone.equal_error], alone.thresholds[alone.equal_error]
    for title, budget in (("tracked, without instance models", 0), ("with instance models", 10_000)):
        tracker, rows = Tracker(base, TrackerSettings(ism_regions_per_s=budget, use_colour=False)), []
        for number, (frame, boxes, savings) in frames.items():
            if frame.scene.time_s == 0:
                tracker.reset()
            scored = Detections.of(frame.scene, boxes, savings).replace(
                probability=expit(4 * np.log(savings / threshold))
            )
            tracked = tracker.update(frame, scored)
            seen = tracked[tracked.seconds_since_seen == 0]
            gaps = scored[iou(boxes, seen.boxes).max(axis=1, initial=0) < 0.4]
            rows += [result_rows(number, found.boxes, found.probability) for found in (seen, gaps)]
        curves[title] = curve(rows)
    rows = [(title, found.recall_at(precision)) for title, found in curves.items()]
    report.table("Recall on the two TUD sequences", ["", f"At a precision of {precision:.1f}%"], rows)
    plot(curves, "TUD-Campus and TUD-Stadtmitte", out / "ism-instances.png")
