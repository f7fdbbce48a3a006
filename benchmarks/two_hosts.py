"""The camera and the detector on one host and the other nodes on a second, and the bandwidth between them.

The hosts are two network namespaces that this makes and removes. Run it as root, from a shell that has ROS.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack

from benchmarks.common import Report, parser
from benchmarks.speed import SEQUENCE
from pedbayes_ros.ros.launching.graph import programs
from pedbayes_ros.ros.launching.processes import command

CAMERA, BRAIN = (f"pedbayes-{os.getpid()}-{name}" for name in ("camera", "brain"))
SETTLE_S, MEASURE_S = 12, 20
# Both hosts share one /dev/shm, which must not carry the frames.
ENVIRONMENT = os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}


def ip(words):
    return subprocess.run(["ip", *words.split()], check=True, capture_output=True).stdout


def connect(stack):
    for host in (CAMERA, BRAIN):
        ip(f"netns add {host}")
        stack.callback(ip, f"netns delete {host}")
    ip(f"link add wire netns {CAMERA} type veth peer name wire netns {BRAIN}")
    for number, host in enumerate((CAMERA, BRAIN), 1):
        for words in (
            f"address add 10.77.0.{number}/24 dev wire",
            "link set wire up",
            "link set lo up",
            "route add default dev wire",
        ):
            ip(f"-n {host} {words}")


def start(stack, host, words, **options):
    process = stack.enter_context(subprocess.Popen(["ip", "netns", "exec", host, *words], env=ENVIRONMENT, **options))
    stack.callback(process.send_signal, 2)


def main():
    arguments = parser(__doc__).parse_args()
    report, heard = Report(arguments.out / "two_hosts.md"), arguments.out / "two_hosts.txt"

    def counters():
        wire = json.loads(ip(f"-n {CAMERA} -json -stats link show wire"))[0]["stats64"]
        lines = heard.read_text().splitlines()
        return (
            wire["tx"]["bytes"] * 8e-6,
            wire["rx"]["bytes"] * 8e-6,
            len(lines),
            sum("nearest" in line for line in lines),
        )

    with ExitStack() as stack:
        connect(stack)
        for program in programs("moving", {}):
            start(stack, CAMERA if program.name == "detector" else BRAIN, command(program))
        start(stack, BRAIN, [sys.executable, "examples/nearest_person.py"], stdout=stack.enter_context(heard.open("w")))
        replay = "from pedbayes_ros.cli.main import main; main()", "replay", arguments.data / SEQUENCE, "--loop"
        start(stack, CAMERA, [sys.executable, "-c", *replay])
        time.sleep(SETTLE_S)
        before = counters()
        time.sleep(MEASURE_S)
        rates = [(after - earlier) / MEASURE_S for earlier, after in zip(before, counters(), strict=True)]
    report.table(
        "Two hosts, 640x480 at 14 Hz", ["Out, Mbit/s", "Back, Mbit/s", "Tracked, Hz", "With people, Hz"], [rates]
    )


if __name__ == "__main__":
    main()
