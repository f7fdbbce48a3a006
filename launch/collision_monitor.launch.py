"""Nav2's collision monitor on our obstacles. Nav2's own launch file needs other arguments on each release."""

import os
from pathlib import Path

import yaml

CONFIG = Path(__file__).parent.parent / "config"
SHIPPED = f"nav2_collision_monitor{'_humble' if os.environ.get('ROS_DISTRO') == 'humble' else ''}.yaml"
ARGUMENTS = {
    "monitor_params_file": (str(CONFIG / SHIPPED), "The monitor's parameters."),
    "monitor_namespace": ("", "The robot's namespace."),
    "monitor_name": ("collision_monitor", "Another name, for a second monitor."),
    "monitor_input": ("", "The topic of the commands that it checks; the file's if empty."),
    "with_following_server": ("false", "Also start that, from the same file. following.launch.py sets this."),
    "tf_topic": ("tf", "In the namespace, as Nav2 has it. Give /tf if the robot's is global."),
    "use_sim_time": ("false", "Use /clock."),
}


def nodes(given):
    """The arguments of each `Node`."""
    sections = yaml.safe_load(Path(given["monitor_params_file"]).read_bytes())
    monitor, tf = sections["collision_monitor"]["ros__parameters"], given["tf_topic"] or "tf"
    commands = monitor["cmd_vel_in_topic"] = given["monitor_input"] or monitor.get(
        "cmd_vel_in_topic", "cmd_vel_smoothed"
    )

    def node(package, executable, name, parameters, remappings=()):
        return {
            "package": package,
            "executable": executable,
            "name": name,
            "namespace": given["monitor_namespace"] or None,
            "parameters": [parameters | {"use_sim_time": given["use_sim_time"].lower() == "true"}],
            "remappings": [("/tf", tf), ("/tf_static", f"{tf}_static"), *remappings],
            "output": "screen",
            "respawn": True,
            "respawn_delay": 0.5,
        }

    found = [node("nav2_collision_monitor", "collision_monitor", given["monitor_name"], monitor)]
    if given["with_following_server"].lower() == "true":
        # It knows no other topic than cmd_vel, which would pass the monitor by.
        server = sections["following_server"]["ros__parameters"]
        found.append(
            node("opennav_following", "opennav_following", "following_server", server, [("cmd_vel", commands)])
        )
    managed = {"autostart": True, "node_names": [one["name"] for one in found]}
    return [
        *found,
        node("nav2_lifecycle_manager", "lifecycle_manager", f"lifecycle_manager_{found[0]['name']}", managed),
    ]


def generate_launch_description():
    from launch import LaunchDescription
    from launch.actions import DeclareLaunchArgument, OpaqueFunction
    from launch_ros.actions import Node

    declarations = [DeclareLaunchArgument(n, default_value=value, description=t) for n, (value, t) in ARGUMENTS.items()]
    start = OpaqueFunction(function=lambda context: [Node(**one) for one in nodes(context.launch_configurations)])
    return LaunchDescription([*declarations, start])
