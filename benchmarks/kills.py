"""All readers of pedestrians/frame are killed again and again, while frames keep coming, with default settings.

Run it from a shell that has ROS. It ends with an error if output does not resume.
"""

import numpy as np
from tqdm import tqdm

from benchmarks.common import Report, parser
from benchmarks.live import Live
from benchmarks.speed import SEQUENCE
from pedbayes_ros.datasets.source import open_sequence
from pedbayes_ros.ros.launching.processes import Graph

READERS, HZ = ("background", "localiser", "reidentifier"), 14


def main():
    options = parser(__doc__)
    options.add_argument("--kills", type=int, default=100, help="of each")
    arguments = options.parse_args()
    live = Live(open_sequence(arguments.data / SEQUENCE))
    with Graph("static", {}) as graph:
        live.warm_up()
        gaps_s = [live.kill_and_restart(graph, READERS, HZ) for _ in tqdm(range(arguments.kills), "killing")]
    rows = [[", ".join(READERS), len(gaps_s), float(np.median(gaps_s)), max(gaps_s)]]
    header = ["Killed", "Times", "Output resumed after: median, s", "Longest"]
    Report(arguments.out / "kills.md").table("Kills", header, rows)


if __name__ == "__main__":
    main()
