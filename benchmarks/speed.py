"""CPU time a frame on one thread, against the peers in the same run, and how it scales."""

import itertools
import time
from collections import Counter

import cv2
import numpy as np

from benchmarks.common import Report, parser
from benchmarks.peers import BotSort, fps_of, opencv_hog
from benchmarks.precision_recall import result_rows
from pedbayes_ros.core.boxes import around, centres
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.datasets.source import open_sequence, read_labels
from pedbayes_ros.detection import hog
from pedbayes_ros.detection.coding import OUTPUTS
from pedbayes_ros.detection.convolution import convolutions
from pedbayes_ros.detection.onnx import OnnxDetector
from pedbayes_ros.detection.settings import MAX_CANDIDATES
from pedbayes_ros.evaluation.figures import recognition
from pedbayes_ros.evaluation.matching import match
from pedbayes_ros.pipeline import Pipeline

SEQUENCE = "sequences/ETH-Sunnyday"
STAGES = ("admission", "detector", "localiser", "validator", "tracker")
SLOW_EVERY = 12  # OpenCV's HOG runs on one frame in this many
PEER = "YOLOX-nano and BoT-SORT"


class Stopwatch:
    def __init__(self):
        self._seconds, self._calls = Counter(), Counter()

    def timed(self, name, function):
        def call(*arguments):
            started_s = time.process_time()
            result = function(*arguments)
            self._seconds[name] += time.process_time() - started_s
            self._calls[name] += 1
            return result

        return call

    def ms(self, name):
        return 1e3 * self._seconds[name] / self._calls[name]


def resident_mb(pid="self"):
    with open(f"/proc/{pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmRSS")) / 1024


def time_with_peer(data, watch):
    """Ours and the peer take turns, 60 frames at a time, so that both meet the same machine with warm caches."""
    sequence, pipeline = open_sequence(data / SEQUENCE), Pipeline(load_model())
    yolox, tracker = OnnxDetector(data / "models/yolox_nano.onnx"), BotSort(fps_of(sequence))
    for stage in STAGES:
        getattr(pipeline, stage).update = watch.timed(stage, getattr(pipeline, stage).update)
    ours = watch.timed("Pipeline", lambda *shot: pipeline.update(pipeline.admission.update(*shot)))
    theirs = watch.timed(PEER, lambda image: tracker.update(image, *yolox.detect(image, MAX_CANDIDATES)))
    shots = [(shot.read(), shot.stamp_ns, shot.info) for shot in sequence.shots()]
    for start in range(0, len(shots), 60):
        for shot in shots[start : start + 60]:
            ours(*shot)
        for image, _, _ in shots[start : start + 60]:
            theirs(image)


def time_hog(sequence, watch):
    """The candidates' recall from OpenCV's windows and from our kernel's, at the paper's settings."""
    weights, rows, frames = load_model().part("hog")["weights"], {"OpenCV's HOG": [], "our kernel": []}, []
    for shot in itertools.islice(sequence.shots(), 0, None, SLOW_EVERY):
        image = shot.read()
        windows, scores = watch.timed("OpenCV's HOG", opencv_hog)(image)
        # OpenCV clips its windows to the picture, so their size is taken from the side that is whole.
        heights = np.maximum(windows[:, 3:], 2 * windows[:, 2:3]) / hog.WINDOW[1]
        bodies = around(centres(windows), heights * hog.BODY)
        rows["OpenCV's HOG"].append(result_rows(shot.number, *hog.grouped(bodies, scores)))
        found = watch.timed("our kernel", hog.detect)(image, weights, 48)
        rows["our kernel"].append(result_rows(shot.number, *found))
        frames.append(shot.number)
    return {
        name: recognition(match(read_labels(sequence), np.vstack(found), frames))["recall"]
        for name, found in rows.items()
    }


def laps(images, count, **settings):
    """Each lap's milliseconds a frame, people a frame and resident memory. Laps go to and fro, in one epoch."""
    pipeline, stamps = Pipeline(load_model(), settings), itertools.count(10**9, 10**9 // 14)
    for lap in range(count):
        started_s = time.process_time()
        frames = (pipeline.admission.update(image, next(stamps), None) for image in images[:: (-1) ** lap])
        people = [len(pipeline.update(frame).validated) for frame in frames]
        yield 1e3 * (time.process_time() - started_s) / len(images), float(np.mean(people)), resident_mb()


def scaling(sequence):
    images = [shot.read() for shot in sequence.shots()][:120]
    large = [cv2.resize(image, None, fx=10**0.5, fy=10**0.5) for image in images[:60]]
    strips = [image[170:370, 200:392] for image in images[:60]]  # a few people, who can be tiled
    alone = [np.hstack([strip, *[cv2.blur(strip[::-1], (9, 9))] * 9]) for strip in strips]
    long = list(laps(images, 10))
    yield "as it is", *next(laps(images[:60], 1))[:2], ""
    yield "ten times the pixels", *next(laps(large, 1))[:2], ""
    yield "the same, with max_megapixels 10", *next(laps(large, 1, max_megapixels=10))[:2], ""
    yield "a strip with one group of people", *next(laps(alone, 1))[:2], ""
    yield "the same, with ten groups", *next(laps([np.hstack([strip] * 10) for strip in strips], 1))[:2], ""
    yield "the first 240 frames", *np.mean(long[:2], axis=0)
    yield "frames 961 to 1200", *np.mean(long[-2:], axis=0)


def main():
    arguments = parser(__doc__).parse_args()
    report, watch, sequence = Report(arguments.out / "speed.md"), Stopwatch(), open_sequence(arguments.data / SEQUENCE)
    time_with_peer(arguments.data, watch)
    recalls = time_hog(sequence, watch)
    rows = [(name, watch.ms(name), f"{watch.ms(name) / watch.ms(PEER):.2f}") for name in (*STAGES, "Pipeline", PEER)]
    path = convolutions(load_model().part("person"), OUTPUTS).path
    report.table(f"CPU time a frame, with the network on {path}", ["", "ms", "Against the peer"], rows)
    rows = [
        (n, watch.ms(n), watch.ms("OpenCV's HOG") / watch.ms(n), recalls.get(n, "")) for n in (*recalls, "detector")
    ]
    report.table("Detection", ["", "ms", "Times as fast as OpenCV", "Recall of the candidates"], rows)
    report.table("Scaling", ["", "ms a frame", "People a frame", "Resident MB"], scaling(sequence))


if __name__ == "__main__":
    main()
