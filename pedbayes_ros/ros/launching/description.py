"""The graph as a launch description.

Started by itself, the launch ends when a node refuses to start. Included in another's, it never ends that one: the
node then stays, and gives its reason on /diagnostics.
"""

import sys
from pathlib import Path
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, LogInfo, OpaqueFunction
from launch_ros.actions import Node
from rclpy.exceptions import InvalidNamespaceException
from rclpy.validate_namespace import validate_namespace

from pedbayes_ros.core.errors import REFUSED, InputError
from pedbayes_ros.core.settings import refuse_unknown
from pedbayes_ros.ros.launching import graph, scope


def describe(camera: str) -> LaunchDescription:
    declarations = [DeclareLaunchArgument(name, default_value="", description=t) for name, t in graph.ARGUMENTS.items()]
    return LaunchDescription([GroupAction(declarations), OpaqueFunction(function=_start, args=[camera])])


def _start(context: LaunchContext, camera: str) -> list[Action]:
    given = scope.taken_from(context.launch_configurations)
    if any(Path(word).name == f"{camera}_camera.launch.py" for word in sys.argv):
        typed = (word.partition(":=")[0] for word in context.argv)
        refuse_unknown(typed, [*graph.ARGUMENTS, "launch-prefix", "launch-prefix-filter"])
        graph.check(given)
        return [_node(program, on_exit=_stop_if_refused) for program in graph.programs(camera, given)]
    try:
        return [_node(program) for program in graph.programs(camera, given | {graph.STAY_IF_REFUSED: "true"})]
    except (InputError, InvalidNamespaceException) as error:
        return [LogInfo(msg=f"pedbayes_ros is not started: {error}")]


def _node(program: graph.Program, **options: Any) -> Node:
    validate_namespace(f"/{program.namespace}")
    return Node(
        package="pedbayes_ros",
        executable=program.name,
        namespace=program.namespace or None,  # relative, so that PushRosNamespace applies
        arguments=program.words,
        parameters=[program.parameter_file] if program.parameter_file else [],
        remappings=list(program.remappings.items()),
        output="screen",
        respawn=True,
        respawn_delay=0.5,
        **options,
    )


def _stop_if_refused(event: Any, _context: LaunchContext) -> None:
    """Respawning would not mend a bad setting, and would scroll its message away."""
    if event.returncode == REFUSED:
        raise InputError(f"{event.process_name} refused to start: its message is above")
