"""Replays a video through the real nodes, prints who is validated, and keeps the debug images as a video."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import rclpy
from sensor_msgs.msg import Image

from pedbayes_ros.intake.encodings import decode
from pedbayes_ros.msg import DetectionArray
from pedbayes_ros.output.video import VideoFile
from pedbayes_ros.ros.launching.processes import Graph
from pedbayes_ros.ros.messages.images import stamp_of

FRAMES = "1:250"
CALIBRATION = Path(__file__).with_name("demo_camera.yaml")
WARM_UP_NS = 3600 * 10**9  # lockstep's warm-up frames are stamped later than this


def main(video, out):
    rclpy.init()
    node, counts = rclpy.create_node("demo"), []
    out.parent.mkdir(parents=True, exist_ok=True)

    def on_people(message):
        if stamp_of(message) < WARM_UP_NS:
            counts.append(len(message.detections))
            people = (f"x={p.position.x:.1f} z={p.position.z:.1f} m, p={p.probability:.2f}" for p in message.detections)
            print(f"/pedestrians/validated {stamp_of(message) / 1e9:5.1f} s:", " | ".join(people) or "nobody")

    def on_picture(message):
        if stamp_of(message) < WARM_UP_NS:
            film.add(decode(message), stamp_of(message))

    node.create_subscription(DetectionArray, "/pedestrians/validated", on_people, 10)
    node.create_subscription(Image, "/pedestrians/debug_image", on_picture, 10)
    command = [sys.executable, "-c", "from pedbayes_ros.cli.main import main; main()", "replay", video]
    options = "--lockstep", "--frames", FRAMES, "--fps", "7", "--camera-info", CALIBRATION
    with (
        closing(VideoFile(out)) as film,
        Graph("moving", {}),
        subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True) as replay,
    ):
        while replay.poll() is None:
            rclpy.spin_once(node, timeout_sec=0.1)
        if replay.returncode or not any(counts):
            sys.exit(f"the demo found nobody\n{replay.stderr.read()}")
    print(f"{len(counts)} frames, {sum(counts)} validated boxes; the annotated video is {out}")
    print("The default model was trained on this video, so it shows the plumbing and not the accuracy.")


if __name__ == "__main__":
    try:
        main(sys.argv[1], Path(sys.argv[2]))
    except (KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
        sys.exit(130)
