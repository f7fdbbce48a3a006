"""The real graph for a long time: a looping sequence, damaged frames, and each node killed in turn.

Run it from a shell that has ROS. It ends with an error if a node dies by itself, or output does not resume.
"""

import itertools
import sys
import time

import numpy as np

from benchmarks.common import Report, parser
from benchmarks.live import Live
from benchmarks.speed import resident_mb
from pedbayes_ros.datasets.source import open_sequence
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.processes import Graph

HZ, DAMAGED_SHARE, LAPS_BETWEEN_KILLS = 14, 0.03, 4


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


def main():
    options = parser(__doc__)
    options.add_argument("--minutes", type=float, default=30)
    arguments = options.parse_args()
    live, rng = Live(open_sequence(arguments.data / "sequences/KITTI-17")), np.random.default_rng(0)
    heard, rows = live.latencies_s[topics.TRACKED], []
    with Graph("static", {}) as graph:
        live.warm_up()
        started_s = time.monotonic()
        for name in itertools.cycle(list(graph.processes)):
            for _ in range(LAPS_BETWEEN_KILLS):
                live.play(damaged(live.frames, rng), HZ)
            if dead := [node for node, process in graph.processes.items() if process.poll() is not None]:
                sys.exit(f"{dead} died")
            memory = sum(resident_mb(process.pid) for process in graph.processes.values())
            if (minutes := (time.monotonic() - started_s) / 60) >= arguments.minutes:
                break
            graph.processes[name].kill()
            live.forget()
            killed_s, frames = time.monotonic(), itertools.cycle(live.frames)
            graph.start(name)
            while not heard:
                live.play([next(frames)], HZ)
                if time.monotonic() - killed_s > 60:
                    sys.exit(f"no output within a minute of restarting {name}")
            rows.append([minutes, memory, name, time.monotonic() - killed_s])
            print(*rows[-1], file=sys.stderr)
    header = ["Minute", "Resident MB before the kill", "Killed", "Output resumed after, s"]
    Report(arguments.out / "soak.md").table("Soak", header, [*rows, [minutes, memory, "", ""]])


if __name__ == "__main__":
    main()
