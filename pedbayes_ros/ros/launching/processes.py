"""Starts the graph as child processes where there is no `ros2 launch`, as on ROS from PyPI."""

import subprocess
import sys
from collections.abc import Mapping
from typing import Any

from pedbayes_ros.ros.launching.graph import Program, programs


def command(program: Program) -> list[str]:
    start = f"from pedbayes_ros.nodes.{program.name} import main; main()"
    words = [sys.executable, "-c", start, *program.words, "--ros-args"]
    if program.parameter_file:
        words += ["--params-file", program.parameter_file]
    for name, target in ({"__ns": f"/{program.namespace}"} | program.remappings).items():
        words += ["-r", f"{name}:={target}"]
    return words


class Graph:
    """A context in which the nodes run. `options` go to `subprocess.Popen`."""

    def __init__(self, camera: str, arguments: Mapping[str, Any], **options: Any) -> None:
        self._programs, self._options = {one.name: one for one in programs(camera, arguments)}, options
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, *names: str) -> None:
        for name in names:
            self.processes[name] = subprocess.Popen(command(self._programs[name]), **self._options)

    def __enter__(self) -> "Graph":
        self.start(*self._programs)
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes.values():
            process.terminate()
        for process in self.processes.values():
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
