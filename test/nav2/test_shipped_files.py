"""What the runs on the real Nav2 have taught of the shipped files. These need no Nav2."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import yaml

from pedbayes_ros.core.people import RADIUS_M, RING_HEIGHT_M
from pedbayes_ros.ros import topics
from pedbayes_ros.tracking.unseen import LINE_AHEAD_M

ROOT = Path(__file__).parents[2]
FOLLOWING = ROOT / "config/nav2_following.yaml"


def section(file, *names):
    found = yaml.safe_load((ROOT / "config" / file).read_text())
    for name in names or ["collision_monitor"]:
        found = found[name]
    return found["ros__parameters"]


def nodes(**given):
    file = runpy.run_path(str(ROOT / "launch/collision_monitor.launch.py"))
    return file["nodes"]({name: default for name, (default, _) in file["ARGUMENTS"].items()} | given)


def corners_at(speed_m_s):
    """Of the rectangle that the monitor picks: the first whose range holds that speed."""
    zone = section("nav2_collision_monitor.yaml")["stop_for_people"]
    first = next(
        zone[n] for n in zone["velocity_polygons"] if zone[n]["linear_min"] <= speed_m_s <= zone[n]["linear_max"]
    )
    return np.array(yaml.safe_load(first["points"]))


@pytest.mark.parametrize("file", ["nav2_collision_monitor.yaml", FOLLOWING.name])
def test_the_zones_and_the_source_can_be_copied_beside_a_lidar(file):
    monitor = section(file)
    assert all(monitor[zone]["sources_names"] == ["pedestrians"] for zone in monitor["polygons"])
    assert monitor["pedestrians"]["source_timeout"] == 0.5 and monitor["pedestrians"]["topic"] == topics.OBSTACLES.name
    assert monitor["stop_for_people"] == section("nav2_collision_monitor.yaml")["stop_for_people"]
    assert "enable_stamped_cmd_vel" not in monitor  # so that cmd_vel has the release's own type


@pytest.mark.parametrize(
    ("speed_m_s", "is_stopped"), [(0.002, True), (3, True), (0, False), (-0.002, False), (-3, False)]
)
def test_a_blind_view_forbids_driving_on_and_nothing_else(speed_m_s, is_stopped):
    assert (corners_at(speed_m_s)[:, 0].max() > LINE_AHEAD_M) == is_stopped


def test_the_monitor_and_the_costmap_count_the_rings_height():
    source = section("nav2_collision_monitor.yaml")["pedestrians"]
    layer = section("nav2_costmap.yaml", "global_costmap", "global_costmap")["people"]["pedestrian_layer"]
    assert source["min_height"] < RING_HEIGHT_M < source["max_height"]
    assert layer["pedestrians"]["min_obstacle_height"] < RING_HEIGHT_M < layer["pedestrians"]["max_obstacle_height"]


def test_a_bystanders_ring_is_outside_the_stop_zone():
    assert np.abs(corners_at(0.3)[:, 1]).max() < 0.8 - RADIUS_M


def test_the_target_is_followed_from_outside_the_zones():
    server, monitor = section(FOLLOWING.name, "following_server"), section(FOLLOWING.name)
    assert server["desired_distance"] - server["linear_tolerance"] - RADIUS_M > monitor["slow_for_people"]["radius"]


def test_the_costmap_inflates_beyond_the_stop_zone_and_never_goes_stale():
    people = section("nav2_costmap.yaml", "global_costmap", "global_costmap")["people"]
    source = people["pedestrian_layer"]["pedestrians"]
    assert people["inflation_layer"]["inflation_radius"] > np.linalg.norm(corners_at(0.3), axis=1).max()
    assert source["topic"] == f"/{topics.PATHS.name}" and not source["expected_update_rate"]


@pytest.mark.parametrize("commands", ["", "cmd_vel_checked"])
def test_the_following_server_drives_through_the_monitor(commands):
    monitor, server, manager = nodes(
        monitor_params_file=FOLLOWING, with_following_server="true", monitor_input=commands
    )
    assert (
        dict(server["remappings"])["cmd_vel"]
        == monitor["parameters"][0]["cmd_vel_in_topic"]
        == (commands or "cmd_vel_smoothed")
    )
    assert manager["parameters"][0]["node_names"] == [monitor["name"], server["name"]]


@pytest.mark.parametrize(("given", "tf"), [({}, "tf"), ({"tf_topic": "/tf"}, "/tf")])
def test_the_monitor_is_respawned_and_finds_tf_in_a_namespace(given, tf):
    monitor, manager = nodes(monitor_namespace="robot1", **given)
    assert monitor["respawn"] and monitor["namespace"] == manager["namespace"] == "robot1"
    assert dict(monitor["remappings"]) == {"/tf": tf, "/tf_static": f"{tf}_static"}


def test_humble_gets_zones_that_it_can_run(monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "humble")
    (parameters,) = nodes()[0]["parameters"]
    zones = [parameters[name] for name in parameters["polygons"]]
    assert [(zone["type"], zone["action_type"]) for zone in zones] == [("circle", "stop"), ("circle", "slowdown")]
