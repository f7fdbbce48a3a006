"""Nav2's following server, behind a collision monitor. It takes the arguments of collision_monitor.launch.py."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription

HERE = Path(__file__).parent


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("monitor_params_file", default_value=str(HERE.parent / "config/nav2_following.yaml")),
            IncludeLaunchDescription(
                str(HERE / "collision_monitor.launch.py"), launch_arguments=[("with_following_server", "true")]
            ),
        ]
    )
