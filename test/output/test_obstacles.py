from dataclasses import replace

import numpy as np
import pytest

from pedbayes_ros.core.people import RING_HEIGHT_M, People, rings
from pedbayes_ros.core.scene import Ground, GroundSource, Scene
from pedbayes_ros.core.view import View
from pedbayes_ros.output.obstacles import ellipses


def standing_at(position, down):
    scene = Scene(View((640, 480)), ground=Ground(down / (position @ down), np.zeros((3, 3)), GroundSource.MOUNT))
    return replace(
        People.nobody(scene),
        position=position[None],
        position_covariance=np.diag([0.01, 0, 0.25])[None],
        radius_m=np.array([0.3]),
        lag_m=np.zeros(1),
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
