"""The real nodes' whole cost in each form: CPU time, memory, rates and latency. Run it from a shell that has ROS."""

import numpy as np

from benchmarks.common import Report, parser
from benchmarks.live import Live, cpu_s, proportional_mb
from benchmarks.speed import PEER, SEQUENCE, Stopwatch, resident_mb, time_with_peer
from pedbayes_ros.datasets.source import open_sequence
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.launching.processes import Graph

FORMS = {"One process": True, "Separate processes": False}
RATES_HZ, IDLE_S = (14, 30), 5
EXTRAS = (topics.DEBUG_IMAGE, topics.BODIES)


def measure(live, pids, hz, laps):
    """CPU ms a frame that was sent; % answered on each topic; and the median and 95th percentile of the latency."""
    before_s, frames = sum(map(cpu_s, pids)), live.frames * laps
    live.play(frames, hz)
    live.wait(0.5)
    cost_ms = 1e3 * (sum(map(cpu_s, pids)) - before_s) / len(frames)
    shares = [100 * len(heard) / len(frames) for heard in live.latencies_s.values()]
    latencies_ms = 1e3 * np.quantile(live.latencies_s[topics.OBSTACLES], (0.5, 0.95))
    live.forget()
    return cost_ms, *shares, *latencies_ms


def cost_with(live, topic):
    """With a listener on that too."""
    listener = live.node.create_subscription(topic.load(), topic.name, lambda _: None, 1, raw=True)
    with Graph("moving", {"one_process": True, "hri": topic == topics.BODIES}) as graph:
        live.warm_up()
        cost_ms = measure(live, [process.pid for process in graph.processes.values()], RATES_HZ[0], 1)[0]
    live.node.destroy_subscription(listener)
    return cost_ms


def inactive_share(live, pids):
    """% of a core, while the camera goes on."""
    live.change_state("moving", "DEACTIVATE")
    before_s = sum(map(cpu_s, pids))
    live.play(live.frames[: 30 * IDLE_S], 30)
    return 100 * (sum(map(cpu_s, pids)) - before_s) / IDLE_S


def main():
    options = parser(__doc__)
    options.add_argument("--laps", type=int, default=2, help="at each rate")
    arguments = options.parse_args()
    report, watch = Report(arguments.out / "graph.md"), Stopwatch()
    live, rates, costs, starts = Live(open_sequence(arguments.data / SEQUENCE)), [], [], []
    for form, one_process in FORMS.items():
        time_with_peer(arguments.data, watch)
        with Graph("moving", {"one_process": one_process}) as graph:
            waits_s = [live.until_answered(RATES_HZ[0], "starting")]
            waits_s.append(max(live.kill_and_restart(graph, [name], RATES_HZ[0]) for name in list(graph.processes)))
            pids = [process.pid for process in graph.processes.values()]
            live.warm_up()
            found = {hz: measure(live, pids, hz, arguments.laps) for hz in RATES_HZ}
            rates += [[form, hz, *figures[1:]] for hz, figures in found.items()]
            memory = sum(map(resident_mb, pids)), sum(map(proportional_mb, pids))
            costs.append([form, found[RATES_HZ[0]][0], *memory, inactive_share(live, pids)])
            starts.append([form, *waits_s])
    costs += [
        [f"One process, with {topic.name}", cost_with(live, topic), "", "", ""] for topic in EXTRAS if topic.load()
    ]
    costs += [[name, watch.ms(name), "", "", ""] for name in ("Pipeline", PEER)]
    report.table(
        f"The whole cost, at {RATES_HZ[0]} Hz, with listeners on validated, tracked and obstacles",
        ["", "CPU ms a frame", "Against the peer", "Resident MB", "With shared pages once", "Inactive, % of a core"],
        [[name, ms, f"{ms / watch.ms(PEER):.2f}", *rest] for name, ms, *rest in costs],
    )
    header = [
        "",
        "Hz",
        "On validated, %",
        "On tracked, %",
        "On obstacles, %",
        "Median age there, ms",
        "95th percentile",
    ]
    report.table("Rates", header, rates)
    report.table("Seconds to the next result", ["", "From the start", "From a kill, at worst"], starts)


if __name__ == "__main__":
    main()
