"""CPU time a frame through each interface, against the peer in the same run. Speed was not tuned on this sequence."""

import contextlib
import io
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from benchmarks.common import Report, parser
from benchmarks.peers import BotSort, fps_of
from pedbayes_ros import PeopleSensor
from pedbayes_ros.cli.main import pedbayes
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.datasets.source import open_sequence
from pedbayes_ros.detection.onnx import OnnxDetector
from pedbayes_ros.detection.settings import MAX_CANDIDATES
from pedbayes_ros.intake.depth import decode_depth, with_depth
from pedbayes_ros.intake.encodings import decode_compressed
from pedbayes_ros.pipeline import Pipeline

SEQUENCE, FRAMES = "sequences/TUD-Stadtmitte", 150
DEPTH = SimpleNamespace(encoding="16UC1", width=640, height=480, step=1280, is_bigendian=False)
DEPTH.header, DEPTH.data = SimpleNamespace(frame_id=""), np.full((480, 640), 6000, "<u2").tobytes()


def cpu_ms(work, *arguments):
    started_s = time.process_time()
    work(*arguments)
    return 1e3 * (time.process_time() - started_s) / FRAMES


def command(*words):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        pedbayes([*map(str, words), "--overwrite", f"--frames=:{FRAMES}"], standalone_mode=False)


def crowd(count, rng):
    """Boxes of people who stand on a level floor."""
    heights = rng.uniform(50, 120, count)
    return np.column_stack([rng.uniform(0, 600, count), 200 - heights / 5, heights / 3, heights, np.full(count, 0.9)])


def ways(path, sequence, images, folder):
    matrix = np.array([[800, 0, 320], [0, 800, 240], [0, 0, 1]])
    large = [cv2.imencode(".jpg", cv2.resize(image, (1920, 1080)))[1].tobytes() for image in images]
    rng, fps = np.random.default_rng(0), fps_of(sequence)

    def library(pictures, calibration=matrix, boxes=None):
        sensor = PeopleSensor(calibration, **({} if boxes is None else {"detector": "external"}))
        for number, picture in enumerate(pictures):
            sensor.update(picture, number / fps, boxes=boxes)

    def with_a_depth_camera():
        pipeline = Pipeline(load_model())
        for image, shot in zip(images, sequence.shots(), strict=False):
            frame = pipeline.admission.update(image, shot.stamp_ns, shot.info)
            pipeline.update(with_depth(frame, lambda size: decode_depth(DEPTH, size)))

    command("bag", path, "--out", folder / "bag")
    return {
        "The library": (library, images),
        "`pedbayes run`, on JPEG files": (command, "run", path, "--out", folder),
        "The same, on a bag": (command, "run", folder / "bag", "--out", folder),
        "The same, with `--video`": (command, "run", path, "--out", folder, "--video"),
        "1080p JPEG, decoded": (library, map(decode_compressed, large), np.diag([3, 2.25, 1]) @ matrix),
        "With depth": (with_a_depth_camera,),
        **{f"{count} outside boxes": (library, images, matrix, crowd(count, rng)) for count in (30, 300)},
    }


def main():
    arguments = parser(__doc__).parse_args()
    sequence = open_sequence(path := arguments.data / SEQUENCE)
    images, rows = [shot.read() for shot in sequence.shots()][:FRAMES], []
    yolox = OnnxDetector(arguments.data / "models/yolox_nano.onnx")

    def peer():
        tracker = BotSort(fps_of(sequence))
        for image in images:
            tracker.update(image, *yolox.detect(image, MAX_CANDIDATES))

    with tempfile.TemporaryDirectory() as folder:
        for name, call in ways(path, sequence, images, Path(folder)).items():
            ours_ms = cpu_ms(*call)
            rows.append([name, ours_ms, f"{ours_ms / cpu_ms(peer):.2f}"])
    Report(arguments.out / "ways-in.md").table("Each way in, with its start", ["", "ms", "Against the peer"], rows)


if __name__ == "__main__":
    main()
