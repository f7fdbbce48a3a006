"""The real graph for a long time: a looping sequence with damaged frames, tf that comes and goes, pauses, and kills.

Run it from a shell that has ROS and tf2_ros. It ends with an error if a node dies by itself, or output does not resume.
"""

import itertools
import sys
import time

import numpy as np
from geometry_msgs.msg import Quaternion, TransformStamped

from benchmarks.common import Report, parser
from benchmarks.live import Live
from benchmarks.speed import resident_mb
from pedbayes_ros.datasets.source import open_sequence
from pedbayes_ros.intake.camera_topics import CAMERA_FRAME
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.launching.processes import Graph
from pedbayes_ros.ros.messages.images import header_of
from pedbayes_ros.ros.node.fast_dds import own_profile

DAMAGED_SHARE, ROUNDS_BETWEEN_KILLS = 0.03, 4


def damaged(frames, rng):
    """A few frames get an unknown encoding, a depth encoding, or lost and scrambled pixels."""
    harms = [
        lambda raw: raw.replace(b"bgr8", b"h264", 1),
        lambda raw: raw.replace(b"bgr8", b"nv12", 1),
        lambda raw: raw.replace(b"\x05\0\0\0bgr8\0", b"\x06\0\0\0" + b"16UC1", 1),
        lambda raw: raw[:200] + bytes(len(raw) - 200),
        lambda raw: raw[:200] + rng.bytes(len(raw) - 200),
        lambda raw: raw[: len(raw) // 2],
    ]
    return [(rng.choice(harms)(image) if rng.random() < DAMAGED_SHARE else image, info) for image, info in frames]


def odometry(live):
    """A function that says, for a stamp, that the camera stands level."""
    kind = topics.TF.load()
    publisher = live.node.create_publisher(kind, topics.TF.name, 100)

    def send(stamp_ns):
        link = TransformStamped(header=header_of(stamp_ns, "odom"), child_frame_id=CAMERA_FRAME)
        link.transform.rotation = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)
        publisher.publish(kind(transforms=[link]))

    return send


def one_round(live, send_tf, hz, rng):
    """A lap in which tf is lost for a stretch, and a pause. Gives the share of the lap that was answered."""
    live.forget()
    frames, (lost, back) = damaged(live.frames, rng), np.sort(rng.integers(len(live.frames), size=2))
    live.play(frames[:lost], hz, send_tf)
    live.play(frames[lost:back], hz)
    live.play(frames[back:], hz, send_tf)
    answered = len(live.latencies_s[topics.TRACKED]) / len(frames)
    live.change_state("static", "DEACTIVATE")
    live.play(frames[:hz], hz, send_tf)
    live.change_state("static", "ACTIVATE")
    live.until_answered(hz, "activating")
    return answered


def main():
    options = parser(__doc__)
    options.add_argument("--minutes", type=float, default=60)
    options.add_argument("--hz", type=int, default=14)
    options.add_argument("--one-process", action="store_true", help="which is never killed, so that its memory shows")
    arguments = options.parse_args()
    with own_profile(sends_frames=True):  # for the camera too, as docs/stack.md advises
        live, rng = Live(open_sequence(arguments.data / "sequences/KITTI-17")), np.random.default_rng(0)
    send_tf, rows = odometry(live), []
    with Graph("static", {"one_process": arguments.one_process}) as graph:
        live.warm_up()
        started_s = time.monotonic()
        for name in itertools.cycle(list(graph.processes)):
            answered = [one_round(live, send_tf, arguments.hz, rng) for _ in range(ROUNDS_BETWEEN_KILLS)]
            if dead := [node for node, process in graph.processes.items() if process.poll() is not None]:
                sys.exit(f"{dead} died")
            memory = sum(resident_mb(process.pid) for process in graph.processes.values())
            rows.append([(time.monotonic() - started_s) / 60, 100 * min(answered), memory, "", ""])
            if rows[-1][0] >= arguments.minutes:
                break
            if not arguments.one_process:
                rows[-1][-2:] = name, live.kill_and_restart(graph, [name], arguments.hz)
            print(*rows[-1], file=sys.stderr)
        ending_s = time.monotonic()
    header = ["Minute", "Answered in the worst lap, %", "Resident MB", "Then killed", "Output resumed after, s"]
    title = f"Soak. The nodes ended {time.monotonic() - ending_s:.1f} s after SIGTERM"
    name = "soak_one_process.md" if arguments.one_process else "soak.md"
    Report(arguments.out / name).table(title, header, rows)


if __name__ == "__main__":
    main()
