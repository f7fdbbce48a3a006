"""The printed instance models, finding those whom the general model misses."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.special import expit

from benchmarks.labels import visibility
from benchmarks.precision_recall import Curve, plot, result_rows
from pedbayes_ros import recipes
from pedbayes_ros.appearance.appearance import AppearanceSettings
from pedbayes_ros.core.boxes import iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.model import Model
from pedbayes_ros.core.pose import CameraPose, PoseSource
from pedbayes_ros.datasets.playback import play
from pedbayes_ros.datasets.sequence import FRAME, Labels
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.intake.admission import Admission, AdmissionSettings
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.tracking.tracker import TrackerSettings

OCCLUDED = ("TUD-Campus", "TUD-Stadtmitte")
LEAST_VISIBLE = 0.2
MIN_HEIGHT_PX = 100
FRAMES_APART = 10_000  # between two sequences, when they are scored as one


def report_added_recall(sequences, base, report, out):
    """The tracker gets the general model's own boxes, with no Bayesian network, and only people count
    who are seen, or whom an instance model finds.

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
        printed = Model(base.arrays, base.record | {"recipe": "paper"})
        settings = AppearanceSettings(ism_regions_per_s=budget, use_colour=False)
        tracker, rows = recipes.tracker(printed, settings, TrackerSettings()), []
        for number, (frame, boxes, savings) in frames.items():
            if frame.scene.time_s == 0:
                tracker.reset()
            scene = replace(frame.scene, pose=CameraPose(source=PoseSource.FLOW))  # both cameras stand still
            scored = Detections.of(scene, boxes, savings).replace(probability=expit(4 * np.log(savings / threshold)))
            tracked = tracker.update(frame, scored).tracked
            seen = tracked[(tracked.seconds_since_seen == 0) | np.isin(tracked.id, tracker.found_by_search)]
            gaps = scored[iou(boxes, seen.boxes).max(axis=1, initial=0) < 0.4]
            rows += [result_rows(number, found.boxes, found.probability) for found in (seen, gaps)]
        curves[title] = curve(rows)
    rows = [(title, found.recall_at(precision)) for title, found in curves.items()]
    report.table("Recall on the two TUD sequences", ["", f"At a precision of {precision:.1f}%"], rows)
    plot(curves, "TUD-Campus and TUD-Stadtmitte", out / "ism-instances.png")
