"""The graph as a launch description."""

import sys
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from pedbayes_ros.core.errors import REFUSED, InputError
from pedbayes_ros.core.settings import refuse_unknown
from pedbayes_ros.ros.graph import ARGUMENTS, NodeSpec, node_specs


class _Spent(str):
    """The value of an argument that an earlier inclusion has used.

    `IncludeLaunchDescription` leaves its arguments in the including file's scope, where the next camera would inherit
    them. This reads the same to everybody else, and passing the argument again replaces it.
    """


def describe(camera: str) -> LaunchDescription:
    declarations = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in ARGUMENTS.items()]
    return LaunchDescription([GroupAction(declarations), OpaqueFunction(function=_start, args=[camera])])


def _start(context: LaunchContext, camera: str) -> list[Node]:
    if any(Path(word).name == f"{camera}_camera.launch.py" for word in sys.argv):  # so all arguments are meant for us
        refuse_unknown(
            (word.partition(":=")[0] for word in context.argv), [*ARGUMENTS, "launch-prefix", "launch-prefix-filter"]
        )
    scope = context.launch_configurations
    given = {name: scope[name] for name in ARGUMENTS if name in scope and not isinstance(scope[name], _Spent)}
    scope.update({name: _Spent(value) for name, value in given.items() if name != "use_sim_time"})
    return [_node(spec) for spec in node_specs(camera, given)]


def _node(spec: NodeSpec) -> Node:
    if spec.parameter_file and not Path(spec.parameter_file).is_file():
        raise InputError(f"pedbayes_params_file {spec.parameter_file} is not a file")
    values = {name: ParameterValue(value, value_type=type(value)) for name, value in spec.parameters.items()}
    return Node(
        package="pedbayes_ros",
        executable=spec.name,
        name=spec.name,
        namespace=spec.namespace.lstrip("/") or None,  # relative, so that PushRosNamespace applies
        parameters=[source for source in (spec.parameter_file, values) if source],
        remappings=list(spec.remappings.items()),
        output="screen",
        respawn=True,
        respawn_delay=0.5,
        on_exit=_stop_if_refused,
    )


def _stop_if_refused(event: Any, _context: LaunchContext) -> None:
    """Respawning would not mend a bad setting, and would scroll its message away."""
    if event.returncode == REFUSED:
        raise InputError(f"{event.process_name} refused to start: its message is above")
