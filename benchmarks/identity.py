"""Tracking against BoT-SORT on the same boxes, and Seemann et al.'s experiments."""

import numpy as np

from benchmarks import five_people, ism_detection, ism_instances
from benchmarks.common import Report, Table, detections_of, parser, run
from benchmarks.held_out import HeldOut
from benchmarks.peers import BotSort, fps_of
from pedbayes_ros import recipes
from pedbayes_ros.appearance.appearance import AppearanceSettings
from pedbayes_ros.datasets.playback import Outside, play
from pedbayes_ros.evaluation.identity import identity_figures
from pedbayes_ros.intake.admission import Admission, AdmissionSettings
from pedbayes_ros.tracking.tracker import TrackerSettings

NO_COLOUR, NO_ISM = {"use_colour": False}, {"ism_regions_per_s": 0}
CUES = {"motion alone": NO_COLOUR | NO_ISM, "with colour": NO_ISM, "with the ISM": NO_COLOUR}
PARTS = ("tracking", "general", "instances")


def botsort(sequence, boxes_of):
    tracker = BotSort(fps_of(sequence))
    found = {shot.number: tracker.update(shot.read(), *boxes_of(shot.number)) for shot in sequence.shots()}
    return np.vstack([np.column_stack([np.full(len(rows), number), rows]) for number, rows in found.items()])


def tracks_on(sequence, model, source, cues):
    """Each tracker's rows. Behind our own detector, BoT-SORT gets our `validated`."""
    result = run(sequence, model, source)
    found, labels = {"ours": result["tracked"].rows}, result["tracked"].labels
    if source == "network":
        validated = result["validated"].found
        found["BoT-SORT"] = botsort(
            sequence, lambda n: (validated[n].scene.view.boxes_in_source(validated[n].boxes), validated[n].probability)
        )
    else:
        outside = Outside(detections_of(sequence, source))
        found["BoT-SORT"] = botsort(sequence, lambda n: (outside.of(n)[:, :4], outside.of(n)[:, 4]))
    for title, settings in cues.items() if source == "network" else ():
        tracker = recipes.tracker(model, AppearanceSettings(**settings), TrackerSettings())
        frames, scored = play(sequence, Admission(AdmissionSettings()), "tracking"), result["scored"].found
        found[title] = Table(labels, {n: tracker.update(frame, scored[n]).tracked for n, frame in frames}).rows
    return {title: identity_figures(labels, rows, list(result["tracked"].found)) for title, rows in found.items()}


def report_tracking(held_out, report, reid_model):
    cues = CUES | ({"with reid_model": {"reid_model": reid_model}} if reid_model else {})
    for source in ("yolox", "frcnn", "network"):
        usable = {
            n: s for n, s in held_out.sequences.items() if source == "network" or detections_of(s, source).exists()
        }
        found = {name: tracks_on(sequence, held_out.model(name), source, cues) for name, sequence in usable.items()}
        rows = []
        for title in next(iter(found.values())):
            table = np.array(
                [[by_title[title][key] for key in ("hota", "idf1", "id_switches")] for by_title in found.values()]
            )
            overall = *table[:, :2].mean(axis=0), table[:, 2].sum()
            rows.append([title, *("{:.1f} / {:.1f} / {:.0f}".format(*figures) for figures in (*table, overall))])
        report.table(f"From {source}: HOTA / IDF1 / id switches", ["", *found, "Mean, total"], rows)


def main():
    options = parser(__doc__)
    options.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options.add_argument("--reid-model", default="", help="for further rows, with that network")
    arguments = options.parse_args()
    held_out, report = (
        HeldOut(arguments.data, arguments.out),
        Report(arguments.out / f"identity-{'-'.join(arguments.parts)}.md"),
    )
    if "tracking" in arguments.parts:
        report_tracking(held_out, report, arguments.reid_model)
    if "general" in arguments.parts:
        ism_detection.report_general_model(arguments.data / "penn-fudan", held_out.base, report, arguments.out)
    if "instances" in arguments.parts:
        five_people.report_five_people(held_out, report, arguments.reid_model)
        ism_instances.report_added_recall(
            held_out.sequences, held_out.model(ism_instances.OCCLUDED[0]), report, arguments.out
        )


if __name__ == "__main__":
    main()
