"""What the user says of the camera's mount, weighed against the ground that people show."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.scene import Ground, GroundSource
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.scene.body import BODY_SPREAD

# The ground against the given mount, in radians of tilt and as a share of the height. First a level floor is tried,
# and then a slope, which need not pass under the robot.
READINGS = ((0.002, 0.01), (0.035, 0.08))
UNKNOWN_PITCH_RAD, UNKNOWN_ROLL_RAD = 0.35, 0.08
AGREEMENT_CHI2 = 11.3  # 99%, with three degrees of freedom


@dataclass(frozen=True)
class MountSettings(Settings):
    camera_height_m: float | None = setting(None, "The camera's height above the ground, if known.", (0.05, 50))
    camera_pitch_rad: float | None = setting(None, "Its pitch, positive down, if known.", (-1.2, 1.2))
    camera_roll_rad: float | None = setting(None, "Its roll, positive when its right side dips, if known.", (-0.8, 0.8))


def with_mount(learnt: Ground, mount: MountSettings) -> Ground:
    """The tightest reading of the mount that the learnt ground does not contradict."""
    if (mount.camera_height_m, mount.camera_pitch_rad, mount.camera_roll_rad) == (None, None, None):
        return learnt
    for spreads in READINGS:
        plane, covariance = _prior(learnt, mount, *spreads)
        source = GroundSource.MOUNT if mount.camera_height_m else learnt.source
        if learnt.source == GroundSource.UNKNOWN:
            return Ground(plane, covariance, source)
        surprise = learnt.plane - plane
        spread = covariance + learnt.covariance + BODY_SPREAD**2 * np.outer(plane, plane)
        if surprise @ np.linalg.solve(spread, surprise) < AGREEMENT_CHI2:
            gain = np.linalg.solve(spread, covariance).T
            return Ground(plane + gain @ surprise, covariance - gain @ covariance, source)
    return Ground(learnt.plane, learnt.covariance, GroundSource.PEOPLE_AGAINST_MOUNT)


def _prior(learnt: Ground, mount: MountSettings, tilt_spread: float, height_spread: float) -> tuple[Array, Array]:
    """The plane and covariance that the mount implies. What is not given is left wide, around what was learnt."""
    x, y, z = learnt.down
    height, height_spread = _given(mount.camera_height_m, height_spread, learnt.camera_height_m, 1.0)
    pitch, pitch_spread = _given(mount.camera_pitch_rad, tilt_spread, np.arcsin(z), UNKNOWN_PITCH_RAD)
    roll, roll_spread = _given(mount.camera_roll_rad, tilt_spread, np.arctan2(x, y), UNKNOWN_ROLL_RAD)
    down = np.array([np.sin(roll) * np.cos(pitch), np.cos(roll) * np.cos(pitch), np.sin(pitch)])
    sideways = np.array([np.cos(roll), -np.sin(roll), 0])
    errors = np.array([down * height_spread, np.cross(sideways, down) * pitch_spread, sideways * roll_spread]) / height
    return down / height, errors.T @ errors


def _given(value: float | None, spread: float, otherwise: float, wide: float) -> tuple[float, float]:
    return (otherwise, wide) if value is None else (value, spread)
