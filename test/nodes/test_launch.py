"""The real `ros2 launch`."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from rig import PEOPLE, sees
from street import Person

from pedbayes_ros.ros import topics

pytest.importorskip("launch_ros", reason="needs ROS's launch_ros")
pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs the ros2 command")

TWICE = """
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch_ros.substitutions import FindPackageShare

def ours(**arguments):
    path = [FindPackageShare("pedbayes_ros"), "/launch/moving_camera.launch.py"]
    return IncludeLaunchDescription(path, launch_arguments=arguments.items())

def generate_launch_description():
    return LaunchDescription([
        DeclareLaunchArgument("params_file", default_value="/nav2.yaml"),
        DeclareLaunchArgument("model", default_value="/robot.urdf"),
        ours(namespace="front", image="/front/image_raw", optical_frame_id="front_lens"),
        ours(namespace="rear"),
        DeclareLaunchArgument("detector", default_value="theirs"),
        OpaqueFunction(function=lambda context: print("is", context.launch_configurations["detector"], flush=True)),
    ])
"""
PARENT = """
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, GroupAction, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import PushRosNamespace, SetParameter
from launch_ros.substitutions import FindPackageShare

def generate_launch_description():
    return LaunchDescription([
        DeclareLaunchArgument("namespace", default_value="robot1"),
        ExecuteProcess(cmd=["sleep", "300"]),
        GroupAction([
            PushRosNamespace(LaunchConfiguration("namespace")),
            SetParameter("robot_base_frame", "base_link"),
            IncludeLaunchDescription([FindPackageShare("pedbayes_ros"), "/launch/moving_camera.launch.py"]),
        ]),
    ])
"""


def pids(rig, node=r"\w+"):
    return [int(pid) for pid in re.findall(rf"\[{node}-\d+\]: process started with pid \[(\d+)\]", rig.log)]


@pytest.mark.parametrize(("kind", "nodes"), [("moving", 4), ("static", 5), ("static", 1)])
def test_people_arrive_a_killed_node_is_respawned_and_ctrl_c_leaves_nothing(rig, kind, nodes):
    validated, camera = rig.listen(topics.VALIDATED), rig.camera()
    launch = rig.process(
        "ros2", "launch", "pedbayes_ros", f"{kind}_camera.launch.py", "camera_height_m:=1", f"one_process:={nodes == 1}"
    )
    rig.until(sees(validated), camera.send)
    assert len(pids(rig)) == nodes
    os.kill(pids(rig, "(?:validator|one_process)")[0], signal.SIGKILL)
    rig.spin(0.3)
    validated.clear()
    rig.until(sees(validated), camera.send)
    launch.send_signal(signal.SIGINT)
    assert launch.wait(20) == 0 and not any(Path(f"/proc/{pid}").exists() for pid in pids(rig))


def test_somebody_right_in_front_is_validated_and_in_the_cloud(rig):
    validated, clouds = rig.listen(topics.VALIDATED), rig.listen(topics.OBSTACLES)
    camera = rig.camera(people=(Person("dark", 0, 0.9),))
    rig.process("ros2", "launch", "pedbayes_ros", "moving_camera.launch.py")
    rig.until(lambda: sees(validated, 1)() and clouds and clouds[-1].width == 24, camera.send)
    assert validated[-1].detections[0].truncated and validated[-1].detections[0].position.z < 1.6


def test_no_argument_leaks_in_or_out_when_it_is_included_twice(rig, tmp_path):
    (tmp_path / "twice.launch.py").write_text(TWICE)
    cameras = rig.camera("/front"), rig.camera(people=PEOPLE[:1])
    front, rear = (rig.listen(topics.VALIDATED, namespace) for namespace in ("/front", "/rear"))
    rig.process("ros2", "launch", tmp_path / "twice.launch.py")
    rig.until(lambda: sees(front, 2)() and sees(rear, 1)(), lambda: [camera.send() for camera in cameras])
    assert (front[-1].header.frame_id, rear[-1].header.frame_id) == ("front_lens", "lens")
    assert "is theirs" in rig.log


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("camera_height_m:=100", "from 0.05 to 50"),
        ("pedbayes_model:=/nowhere.npz", "cannot read /nowhere.npz"),
        ("camera_hieght_m:=1", "camera_height_m"),
    ],
)
def test_a_bad_argument_ends_the_launch_with_its_cause(rig, argument, message):
    assert rig.process("ros2", "launch", "pedbayes_ros", "moving_camera.launch.py", argument).wait(30) != 0
    assert message in rig.log


@pytest.mark.parametrize("one_process", [False, True])
def test_under_a_parent_it_takes_the_namespace_once_and_ignores_foreign_parameters(rig, tmp_path, one_process):
    (tmp_path / "parent.launch.py").write_text(PARENT)
    validated = rig.listen(topics.VALIDATED, "/robot1")
    rig.process("ros2", "launch", tmp_path / "parent.launch.py", f"one_process:={one_process}")
    rig.until(lambda: sees(validated)() and rig.status("robot1/detector"), rig.camera().send)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("pedbayes_model:=/nowhere.npz", "cannot read /nowhere.npz"),
        ("camera_height_m:=100", "from 0.05 to 50"),
        ("pedbayes_params_file:=/nowhere.yaml", "cannot read /nowhere.yaml"),
    ],
)
def test_a_parents_own_process_survives_our_refusal(rig, tmp_path, argument, message):
    (tmp_path / "parent.launch.py").write_text(PARENT)
    launch = rig.process("ros2", "launch", tmp_path / "parent.launch.py", argument)
    rig.until(lambda: rig.says("robot1/detector", message))
    rig.spin(2)
    assert launch.poll() is None and len(pids(rig)) == 5 and Path(f"/proc/{pids(rig, 'sleep')[0]}").exists()
