"""The camera's mount, as typed or from tf, weighed against the ground that people show."""

from dataclasses import dataclass, replace

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.pose import Placement
from pedbayes_ros.core.scene import Ground, GroundSource
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.scene.body import CROWD_SIGMA

LEAST_HEIGHT_M = 0.05  # a description with less holds a placeholder
UNKNOWN_PITCH_RAD, UNKNOWN_ROLL_RAD = 0.35, 0.08


@dataclass(frozen=True)
class Reading:
    """How the ground may lie to the mount."""

    cost: float  # before anybody is seen. Like a chi-square, it is -2 log of a probability
    tilt_sigma_rad: float
    height_sigma: float  # as a share of the height


LEVEL = Reading(0.0, 0.003, 0.01)
SLOPE = Reading(4.0, 0.035, 0.08)  # which need not pass under the robot
READINGS, WRONG_MOUNT_COST = (LEVEL, SLOPE), 10.0


@dataclass
class MountSettings(Settings):
    camera_height_m: float | None = setting(None, "The camera's height above the ground. If unset, tf's.", (0.05, 50))
    camera_pitch_rad: float | None = setting(None, "Its pitch, positive down. If unset, tf's.", (-1.2, 1.2))
    camera_roll_rad: float | None = setting(
        None, "Its roll, positive when its right side dips. If unset, tf's.", (-0.8, 0.8)
    )


@dataclass(frozen=True)
class Mount:
    height_m: float | None = None
    pitch_rad: float | None = None
    roll_rad: float | None = None
    is_above_footprint: bool = False

    @classmethod
    def of(cls, typed: MountSettings, placement: Placement) -> "Mount":
        """Each value that is typed wins over tf's."""
        height_m = pitch_rad = roll_rad = None
        if placement.on_base and placement.on_base.position[2] >= LEAST_HEIGHT_M:
            height_m, (pitch_rad, roll_rad) = placement.on_base.position[2], _angles(-placement.on_base.rotation[2])
        return cls(
            height_m=height_m if typed.camera_height_m is None else typed.camera_height_m,
            pitch_rad=pitch_rad if typed.camera_pitch_rad is None else typed.camera_pitch_rad,
            roll_rad=roll_rad if typed.camera_roll_rad is None else typed.camera_roll_rad,
            is_above_footprint=placement.base_is_footprint and height_m is not None and typed.camera_height_m is None,
        )

    @property
    def is_known(self) -> bool:
        """Enough of it to place somebody by their feet."""
        return self.height_m is not None and self.pitch_rad is not None

    def ground(self, reading: Reading, learnt: Ground) -> Ground:
        """The ground that this reading implies. What is not given is left wide, around what was learnt."""
        pitch, roll = _angles(learnt.down)
        pitch_sigma, roll_sigma = UNKNOWN_PITCH_RAD, UNKNOWN_ROLL_RAD
        height_m, height_sigma, source = learnt.camera_height_m, 1.0, learnt.source
        if self.height_m is not None:
            height_m, height_sigma, source = self.height_m, reading.height_sigma, GroundSource.MOUNT
        if self.pitch_rad is not None:
            pitch, pitch_sigma = self.pitch_rad, reading.tilt_sigma_rad
        if self.roll_rad is not None:
            roll, roll_sigma = self.roll_rad, reading.tilt_sigma_rad

        down = np.array([np.sin(roll) * np.cos(pitch), np.cos(roll) * np.cos(pitch), np.sin(pitch)])
        sideways = np.array([np.cos(roll), -np.sin(roll), 0])
        errors = np.array([down * height_sigma, np.cross(sideways, down) * pitch_sigma, sideways * roll_sigma])
        return Ground(down / height_m, errors.T @ errors / height_m**2, source)

    def hypotheses(self, learnt: Ground) -> list[tuple[Ground, float]]:
        """Each reading's ground, fused with what was learnt, and then that alone; each with its cost."""
        if self == Mount():
            return [(learnt, 0.0)] * (len(READINGS) + 1)
        crowd_covariance = learnt.covariance + CROWD_SIGMA**2 * np.outer(learnt.plane, learnt.plane)
        found = []
        for reading in READINGS:
            prior = self.ground(reading, learnt)
            information = np.linalg.inv(prior.covariance + crowd_covariance)
            pull = information @ (learnt.plane - prior.plane)
            change = prior.covariance @ pull
            fused = Ground(prior.plane + change, crowd_covariance @ information @ prior.covariance, prior.source)
            if reading == LEVEL and (self.is_known or learnt.source == GroundSource.UNKNOWN):
                found.append((prior, reading.cost))
            else:
                found.append((fused, reading.cost + float(change @ pull)))
        may_be_children = self.is_known and learnt.camera_height_m > prior.camera_height_m
        cost = np.inf if may_be_children else WRONG_MOUNT_COST
        return [*found, (replace(learnt, source=GroundSource.PEOPLE_AGAINST_MOUNT), cost)]


def _angles(down: Array) -> tuple[float, float]:
    """Pitch and roll."""
    return float(np.arcsin(np.clip(down[2], -1, 1))), float(np.arctan2(down[0], down[1]))
