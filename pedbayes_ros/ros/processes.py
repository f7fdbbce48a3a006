"""Starts the graph as child processes where there is no `ros2 launch`, as on ROS from PyPI."""

import json
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

from pedbayes_ros.ros.graph import NodeSpec, node_specs


def command(spec: NodeSpec) -> list[str]:
    words = [sys.executable, "-c", f"from pedbayes_ros.nodes.{spec.name} import main; main()", "--ros-args"]
    if spec.parameter_file:
        words += ["--params-file", spec.parameter_file]
    for name, target in ({"__ns": spec.namespace} | spec.remappings).items():
        words += ["-r", f"{name}:={target}"]
    for name, value in spec.parameters.items():
        words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return words


class Graph:
    """A context in which the nodes run. `options` go to `subprocess.Popen`."""

    def __init__(self, camera: str, arguments: Mapping[str, Any], **options: Any) -> None:
        self._specs, self._options = {spec.name: spec for spec in node_specs(camera, arguments)}, options
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, *names: str) -> None:
        for name in names:
            self.processes[name] = subprocess.Popen(command(self._specs[name]), **self._options)

    def __enter__(self) -> "Graph":
        self.start(*self._specs)
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes.values():
            process.terminate()
        for process in self.processes.values():
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
