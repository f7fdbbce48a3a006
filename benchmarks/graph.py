"""Rates, latency, CPU time and memory of the real nodes. Run it from a shell that has ROS."""

import numpy as np

from benchmarks.common import Report, parser
from benchmarks.live import Live, cpu_s, proportional_mb
from benchmarks.speed import PEER, SEQUENCE, Stopwatch, resident_mb, time_with_peer
from pedbayes_ros.datasets.source import open_sequence
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.processes import Graph


def main():
    options = parser(__doc__)
    options.add_argument("--laps", type=int, default=20, help="for the memory, at 30 Hz")
    arguments = options.parse_args()
    report, watch = Report(arguments.out / "graph.md"), Stopwatch()
    time_with_peer(arguments.data, watch)
    live = Live(open_sequence(arguments.data / SEQUENCE))
    with Graph("moving", {}) as graph:
        pids, rows, node_ms = {name: process.pid for name, process in graph.processes.items()}, [], {}
        live.warm_up()
        for hz, laps in ((14, 2), (60, 3)):
            before, sent = {name: cpu_s(pid) for name, pid in pids.items()}, laps * len(live.frames)
            live.play(live.frames * laps, hz)
            live.wait(0.5)
            node_ms[hz] = {name: 1e3 * (cpu_s(pid) - before[name]) / sent for name, pid in pids.items()}
            shares = (100 * len(heard) / sent for heard in live.latencies_s.values())
            rows.append([hz, *shares, *(1e3 * np.quantile(live.latencies_s[topics.VALIDATED], (0.5, 0.95)))])
            live.forget()
        report.table(
            "Real nodes", ["Hz", "On validated, %", "On tracked, %", "Median latency, ms", "95th percentile"], rows
        )
        total = sum(node_ms[14].values())
        costs = node_ms[14] | {"all nodes": total, "Pipeline": watch.ms("Pipeline"), PEER: watch.ms(PEER)}
        costs["the graph's own cost"] = total - watch.ms("Pipeline")
        report.table(
            "CPU time a frame at 14 Hz",
            ["", "ms", "Against the peer"],
            [(n, ms, f"{ms / watch.ms(PEER):.2f}") for n, ms in costs.items()],
        )
        rows = []
        for lap in range(1, arguments.laps + 1):
            live.play(live.frames, 30)
            if lap in (2, arguments.laps // 2, arguments.laps):
                rows.append([lap, sum(map(resident_mb, pids.values())), sum(map(proportional_mb, pids.values()))])
        report.table("Memory of all nodes", ["Lap", "Resident MB", "With shared pages counted once"], rows)


if __name__ == "__main__":
    main()
