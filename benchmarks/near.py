"""The people whom a robot meets: stills of near, cut, seated and lying people, and of empty rooms.

No part of the default model has learnt from them. Each still is an epoch of half a second, with sensor noise.
"""

from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import Report, parser
from pedbayes_ros.core.boxes import area, intersection, iou
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.core.people import POSTURES, rings
from pedbayes_ros.core.pose import Placement, Pose, rotation_of, vector_of
from pedbayes_ros.datasets.image_folder import image_files, read_image
from pedbayes_ros.datasets.sequence import BOX, CONFIDENCE, FRAME
from pedbayes_ros.detection.onnx import OnnxDetector
from pedbayes_ros.detection.settings import MAX_CANDIDATES
from pedbayes_ros.intake.calibration import CameraInfo
from pedbayes_ros.pipeline import Pipeline
from pedbayes_ros.tracking.association import best_pairs

MIN_IOU = 0.4  # sets differ on whether a chair belongs to its user
ON_SOMEBODY_SHARE = 0.6
FRAMES_A_STILL, PERIOD_NS = 5, 10**8
KITCHEN_PERIOD_NS = 10**9 // 30
STOP_M = 1.5


def validated_boxes(pipeline, image, stamp_ns):
    """What the validator says; the tracker is not needed for that."""
    frame = pipeline.admission.update(image, stamp_ns, None)
    scored = pipeline.validator.update(pipeline.localiser.update(frame, pipeline.detector.update(frame)))
    return scored.scene.view.boxes_in_source(scored.accepted().boxes)


def shown_to(pipeline, frames=FRAMES_A_STILL):
    """A function from a still to the boxes of its last frame."""
    random = np.random.default_rng(0)

    def detect(still):
        pipeline.admission.reset()
        for number in range(1, frames + 1):
            noisy = cv2.add(still, random.integers(-3, 4, still.shape, np.int16), dtype=cv2.CV_8U)
            boxes = validated_boxes(pipeline, noisy, number * PERIOD_NS)
        return boxes

    return detect


def hits_among(wanted, found):
    """Each box may find one person, the best overlap first."""
    overlaps, hits = iou(wanted, found), 0
    while overlaps.max(initial=0) >= MIN_IOU:
        person, box = np.unravel_index(overlaps.argmax(), overlaps.shape)
        overlaps[person] = overlaps[:, box] = 0
        hits += 1
    return hits


def false_alarms_among(everybody, found):
    """Boxes on nobody, and those beyond one for each labelled person."""
    is_inside = intersection(found, everybody) > ON_SOMEBODY_SHARE * area(found)[:, None]
    on_somebody = (is_inside | (iou(found, everybody) >= MIN_IOU)).any(axis=1).sum()
    return len(found) - min(on_somebody, len(everybody))


def labels_of(group):
    rows = [line.split(",") for line in (group / "labels.txt").read_text().split()]
    return np.array([row[:7] for row in rows], float).reshape(-1, 7)


def figures_of(group, detect):
    """Recall in percent, which is NaN where nobody is, and false alarms a still."""
    labels, stills, hits, false_alarms = labels_of(group), image_files(group), 0, 0
    for number, path in enumerate(stills, 1):
        people, found = labels[labels[:, FRAME] == number], detect(read_image(path))
        hits += hits_among(people[people[:, CONFIDENCE] == 1, BOX], found)
        false_alarms += false_alarms_among(people[:, BOX], found)
    wanted = labels[:, CONFIDENCE].sum()
    return 100 * hits / wanted if wanted else np.nan, false_alarms / len(stills)


def postures_in(group, pipeline):
    """How many of the people who are found have each posture. The lens is a guess, which the posture does not use."""
    labels, counts = labels_of(group), Counter()
    for number, path in enumerate(image_files(group), 1):
        height, width = (still := read_image(path)).shape[:2]
        info = CameraInfo(width, height, (width, 0, width / 2, 0, width, height / 2, 0, 0, 1))
        pipeline.admission.reset()
        people = pipeline.update(pipeline.admission.update(still, 1, info)).people
        wanted = labels[(labels[:, FRAME] == number) & (labels[:, CONFIDENCE] == 1), BOX]
        counts.update(
            people.posture[best_pairs(iou(wanted, people.scene.view.boxes_in_source(people.boxes)) - MIN_IOU)[1]]
        )
    return [group.name, *(counts[posture] for posture in (*POSTURES, "unknown"))]


def near_box_share(folder):
    """The percentage of a video's frames that hold a box of half the picture's height."""
    pipeline, alarms = Pipeline(load_model()), []
    for number, path in enumerate(sorted(folder.glob("*.jpg")), 1):
        image = read_image(path)
        boxes = validated_boxes(pipeline, image, number * KITCHEN_PERIOD_NS)
        alarms.append((boxes[:, 3] >= len(image) / 2).any())
    return len(alarms), 100 * np.mean(alarms)


def stopping_share(folder):
    """With its poses: the percentage of frames in which a ring reaches into the shipped stop zone.

    The camera is held in a hand, so there is no mount. The poses' world is not level, which the tracker does not need.
    """
    pipeline, k, stops = Pipeline(load_model()), np.loadtxt(folder / "camera-intrinsics.txt"), []
    for number, path in enumerate(sorted(folder.glob("*.jpg")), 1):
        image, matrix = read_image(path), np.loadtxt(path.with_name(path.name.replace("color.jpg", "pose.txt")))
        placement = Placement(in_world=Pose(rotation_of(vector_of(matrix[:3, :3])), matrix[:3, 3]))
        info = CameraInfo(image.shape[1], len(image), tuple(k.ravel()))
        people = pipeline.update(pipeline.admission.update(image, number * KITCHEN_PERIOD_NS, info, placement)).people
        level = rings(people).reshape(-1, 3) @ people.scene.ground.level_axes[:2].T
        stops.append((np.linalg.norm(level, axis=1) < STOP_M).any())
    return 100 * np.mean(stops)


def detectors(data):
    model, network = load_model(), data / "models/yolox_nano.onnx"
    yolox = OnnxDetector(network)

    def yolox_alone(still):
        boxes, scores = yolox.detect(still, MAX_CANDIDATES)
        return boxes[scores > 0.5]

    behind_yolox = Pipeline(model, {"detector": "onnx", "detector_model": network})
    pipelines = {"default": Pipeline(model), "hog": Pipeline(model, {"detector": "hog"}), "behind-yolox": behind_yolox}
    return {name: shown_to(pipeline) for name, pipeline in pipelines.items()} | {"yolox": yolox_alone}


def main():
    options = parser(__doc__)
    options.add_argument("--detectors", nargs="*", default=["default", "hog", "behind-yolox", "yolox"])
    options.add_argument(
        "--kitchen", type=Path, help="a folder with an empty room's frames, poses and intrinsics, as in 7-Scenes"
    )
    arguments = options.parse_args()
    report, known = Report(arguments.out / "near.md"), detectors(arguments.data)
    groups = sorted(path for path in (arguments.data / "near").iterdir() if path.is_dir())
    for name in arguments.detectors:
        table = np.array([figures_of(group, known[name]) for group in groups]).T
        recalls, false_alarms = np.column_stack([table, np.nanmean(table, axis=1)])
        rows = [["Recall", *recalls], ["False alarms a still", *(f"{count:.3f}" for count in false_alarms)]]
        report.table(name, ["", *(group.name for group in groups), "Mean"], rows)
    pipeline = Pipeline(load_model())
    report.table("Postures", ["", *POSTURES, "unknown"], [postures_in(group, pipeline) for group in groups])
    if arguments.kitchen:
        report.table(
            "An empty room",
            ["Frames", "With a near box, %", "That stop the robot, %"],
            [(*near_box_share(arguments.kitchen), stopping_share(arguments.kitchen))],
        )


if __name__ == "__main__":
    main()
