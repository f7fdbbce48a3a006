"""Learns the ground from the people on it, with no labels.

A person's inverse depth follows from their box's height, and is linear in the ray through their feet. A Kalman filter
fits that line. The camera's own quick tilts are measured and applied on top; people correct what remains.
"""

import dataclasses

import cv2
import numpy as np

from pedbayes_ros.arrays import Array
from pedbayes_ros.geometry.body import BODY_SPREAD, Bodies
from pedbayes_ros.geometry.mount import MountSettings, with_mount
from pedbayes_ros.scene import Ground, GroundSource, Scene

FIRST_PLANE, FIRST_SPREAD = np.array([0, 0.6, 0.02]), np.array([0.02, 0.7, 0.15])
BOX_SPREAD = 0.04  # a box's height against the body's
FEET_SPREAD = 0.03  # its lower edge against the feet, as a share of its height
PERSON_MEMORY_S = 2.0  # the same person is worth one new observation in this time
TILT_MEMORY_S = 2.0  # measured tilt fades, since its sum drifts
DRIFT_AT_REST, DRIFT_MOVING = 0.001, 0.008  # of the tilt, in radians in the square root of a second
HEIGHT_DRIFT = 0.002
OUTLIER_SIGMAS = 3.0
SURPRISE_SIGMAS, FORGETTING = 2.0, 1.0  # while everybody surprises it, the filter's doubt grows at this rate a second
RESTART_AFTER_S = 1.5  # of nobody fitting


class GroundLearner:
    def __init__(self, mount: MountSettings) -> None:
        self._mount = mount
        self.reset()

    def reset(self) -> None:
        self._forget()
        self._tilt = np.zeros(3)
        self._last: Scene | None = None
        self._elapsed_s = 0.0

    def _forget(self) -> None:
        self._plane, self._covariance = FIRST_PLANE, np.diag(FIRST_SPREAD**2)
        self._source, self._misfit_s = GroundSource.UNKNOWN, 0.0

    def predict(self, scene: Scene) -> Scene:
        """The scene with the ground as it should be now, given the camera's motion."""
        last, self._last = self._last or scene, scene
        self._elapsed_s = scene.time_s - last.time_s
        _, dy, zoom, roll = step = scene.motion - last.motion
        self._tilt = self._tilt * np.exp(-self._elapsed_s / TILT_MEMORY_S) + (-dy / scene.focal_px, 0, roll)
        moving = np.hypot(*step[:2]) / scene.focal_px + abs(zoom) > 0.01 * self._elapsed_s + 3e-4
        drift = DRIFT_MOVING if moving else DRIFT_AT_REST
        wander = np.diag(np.array([drift / 2, HEIGHT_DRIFT, drift]) ** 2) * (self._plane @ self._plane)
        if self._source != GroundSource.UNKNOWN and self._covariance.trace() < (FIRST_SPREAD**2).sum():
            self._covariance = self._covariance + wander * self._elapsed_s
        return self._placed(scene)

    def update(self, scene: Scene, boxes: Array) -> Scene:
        """Learns from the boxes of people who are certain and in full view."""
        if not len(boxes):
            return scene
        bodies = Bodies.of(boxes, dataclasses.replace(scene, ground=self._tilted(self._learnt())))
        rays = bodies.foot_rays @ cv2.Rodrigues(self._tilt)[0]
        feet_noise = FEET_SPREAD * bodies.heights_px / scene.focal_px * self._plane[1]
        noise = (BODY_SPREAD**2 + BOX_SPREAD**2) * bodies.inverse_depths**2 + feet_noise**2
        expected, doubt = self._learnt().inverse_depths(rays)
        misfit = (bodies.inverse_depths - expected) ** 2 / (doubt + noise)
        share = min(self._elapsed_s / PERSON_MEMORY_S, 1) if self._source != GroundSource.UNKNOWN else 0.5
        information = share / (1 + misfit / OUTLIER_SIGMAS**2) ** 2 / noise
        self._covariance = np.linalg.inv(np.linalg.inv(self._covariance) + (rays.T * information) @ rays)
        self._plane = self._plane + self._covariance @ rays.T @ (information * (bodies.inverse_depths - expected))
        self._source = GroundSource.PEOPLE
        lost = (misfit > OUTLIER_SIGMAS**2).mean() > 0.6
        self._misfit_s = max(self._misfit_s + self._elapsed_s * (1 if lost else -1), 0)
        self._covariance = self._covariance * np.exp(
            self._elapsed_s * FORGETTING * (misfit > SURPRISE_SIGMAS**2).mean()
        )
        if self._misfit_s > RESTART_AFTER_S:
            self._forget()
        return self._placed(scene)

    def _learnt(self) -> Ground:
        return Ground(self._plane, self._covariance, self._source)

    def _tilted(self, ground: Ground) -> Ground:
        turn = cv2.Rodrigues(self._tilt)[0]
        return Ground(turn @ ground.plane, turn @ ground.covariance @ turn.T, ground.source)

    def _placed(self, scene: Scene) -> Scene:
        """The mount's angles mean nothing in pixels until the focal length is known."""
        ground = with_mount(self._learnt(), self._mount) if scene.camera else self._learnt()
        return dataclasses.replace(scene, ground=self._tilted(ground))


def height_misfit(boxes: Array, scene: Scene) -> Array:
    """By how many standard deviations each box is too tall for where it stands."""
    bodies = Bodies.of(boxes, scene)
    expected, doubt = scene.ground.inverse_depths(bodies.foot_rays)
    typical = np.maximum(bodies.inverse_depths, expected)
    return (bodies.inverse_depths - expected) / np.sqrt(doubt + (BODY_SPREAD**2 + 2 * BOX_SPREAD**2) * typical**2)
