"""Nav2's collision monitor on our obstacles. Nav2's own launch file needs other arguments on each release."""

from pathlib import Path

import yaml
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

SHIPPED = Path(__file__).parent.parent / "config/nav2_collision_monitor.yaml"


def start(context):
    given = context.launch_configurations
    parameters = yaml.safe_load(Path(given["monitor_params_file"]).read_bytes())["collision_monitor"]["ros__parameters"]
    clock = {"use_sim_time": given["use_sim_time"].lower() == "true"}
    shared = {"namespace": given["monitor_namespace"] or None, "output": "screen"}
    return [
        Node(
            package="nav2_collision_monitor", executable="collision_monitor", parameters=[parameters | clock], **shared
        ),
        Node(
            package="nav2_lifecycle_manager",
            executable="lifecycle_manager",
            name="lifecycle_manager_collision_monitor",
            parameters=[clock | {"autostart": True, "node_names": ["collision_monitor"]}],
            **shared,
        ),
    ]


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("monitor_params_file", default_value=str(SHIPPED)),
            DeclareLaunchArgument("monitor_namespace", default_value=""),
            DeclareLaunchArgument("use_sim_time", default_value="false"),
            OpaqueFunction(function=start),
        ]
    )
