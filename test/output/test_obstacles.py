from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

from pedbayes_ros.core.people import RADIUS_M, RING_HEIGHT_M, RING_POINTS, People, rings
from pedbayes_ros.core.scene import Ground, GroundSource, Scene
from pedbayes_ros.core.view import View
from pedbayes_ros.output.obstacles import ellipses

CONFIG = Path(__file__).parents[2] / "config"


def standing_at(position, down):
    scene = Scene(View((640, 480)), ground=Ground(down / (position @ down), np.zeros((3, 3)), GroundSource.MOUNT))
    return replace(
        People.nobody(scene),
        position=position[None],
        position_covariance=np.diag([0.01, 0, 0.25])[None],
        radius_m=np.array([0.3]),
    )


@pytest.mark.parametrize("pitch", [0, 0.5])
def test_a_ring_is_level_with_the_ground_whatever_the_cameras_pitch(pitch):
    down, position = np.array([0, np.cos(pitch), np.sin(pitch)]), np.array([1, 0.5, 4.0])
    (points,) = rings(standing_at(position, down))
    assert (position - points) @ down == pytest.approx(RING_HEIGHT_M)
    assert np.linalg.norm(points - points.mean(axis=0), axis=1) == pytest.approx(0.3)


def test_the_ellipse_is_that_of_95_percent():
    (points,) = ellipses(standing_at(position := np.array([1, 1, 4.0]), np.array([0, 1.0, 0])))
    assert (((points - position)[:, ::2] ** 2) / (0.01, 0.25)).sum(axis=1) == pytest.approx(5.99)


def test_the_nav2_configurations_count_the_rings():
    monitor = yaml.safe_load((CONFIG / "nav2_collision_monitor.yaml").read_text())["collision_monitor"][
        "ros__parameters"
    ]
    costmap = yaml.safe_load((CONFIG / "nav2_costmap.yaml").read_text())["local_costmap"]["local_costmap"][
        "ros__parameters"
    ]
    source, layer = monitor["pedestrians"], costmap["pedestrian_layer"]["pedestrians"]
    assert source["min_height"] < RING_HEIGHT_M < source["max_height"]
    assert layer["min_obstacle_height"] < RING_HEIGHT_M < layer["max_obstacle_height"]
    assert all(monitor[zone]["min_points"] <= RING_POINTS / 6 for zone in monitor["polygons"])


def test_the_zones_leave_the_following_server_its_distance():
    config = yaml.safe_load((CONFIG / "nav2_following.yaml").read_text())
    server, monitor = (config[node]["ros__parameters"] for node in ("following_server", "collision_monitor"))
    nearest_ring_m = server["desired_distance"] - server["linear_tolerance"] - RADIUS_M
    assert all(monitor[zone]["radius"] < nearest_ring_m for zone in monitor["polygons"])
