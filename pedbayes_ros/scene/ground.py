"""Learns the ground from the people on it, with no labels.

A person's inverse depth follows from their box's height, and is linear in the ray through their feet. A Kalman filter
fits that line. The camera's own quick tilts are measured and applied on top; people correct what remains.
"""

import dataclasses

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.scene import Ground, GroundSource, Scene
from pedbayes_ros.scene.body import BODY_SPREAD, Bodies
from pedbayes_ros.scene.mount import MountSettings, with_mount

FIRST_PLANE, FIRST_SPREAD = np.array([0, 0.6, 0.02]), np.array([0.02, 0.7, 0.15])
BOX_SPREAD = 0.04  # a box's height against the body's
FEET_SPREAD = 0.03  # its lower edge against the feet, as a share of its height
PERSON_MEMORY_S = 2.0  # the same person is worth one new observation in this time
TILT_MEMORY_S = 2.0  # measured tilt fades, since its sum drifts
DRIFT_AT_REST, DRIFT_MOVING = 0.001, 0.008  # of the tilt, in radians in the square root of a second
HEIGHT_DRIFT = 0.002
TALL_SIGMAS, SHORT_SIGMAS = 3.0, 2.0  # beyond which somebody hardly teaches: children are common, and giants are not
# A second filter starts afresh after this much time with people. It takes over if they fitted it that much better.
CHALLENGE_S, WINNING_LEAD, WORST_MISFIT = 3.0, 1.8, 6.0


class _Filter:
    def __init__(self) -> None:
        self.ground = Ground(FIRST_PLANE, np.diag(FIRST_SPREAD**2), GroundSource.UNKNOWN)

    def wander(self, drift: float, elapsed_s: float) -> None:
        plane, covariance, source = self.ground.plane, self.ground.covariance, self.ground.source
        if source != GroundSource.UNKNOWN and covariance.trace() < (FIRST_SPREAD**2).sum():
            wander = np.diag(np.array([drift / 2, HEIGHT_DRIFT, drift]) ** 2) * (plane @ plane)
            self.ground = Ground(plane, covariance + wander * elapsed_s, source)

    def update(self, rays: Array, inverse_depths: Array, noise: Array, elapsed_s: float) -> float:
        """Gives the people's mean misfit, from before it learnt of them."""
        expected, doubt = self.ground.inverse_depths(rays)
        excess = inverse_depths - expected
        oddness = excess**2 / (doubt + noise) / np.where(excess > 0, TALL_SIGMAS, SHORT_SIGMAS) ** 2
        share = 0.5 if self.ground.source == GroundSource.UNKNOWN else min(elapsed_s / PERSON_MEMORY_S, 1)
        information = share / (1 + oddness) ** 2 / noise
        covariance = np.linalg.inv(np.linalg.inv(self.ground.covariance) + (rays.T * information) @ rays)
        plane = self.ground.plane + covariance @ rays.T @ (information * excess)
        self.ground = Ground(plane, covariance, GroundSource.PEOPLE)
        return float(np.minimum(excess**2 / noise, WORST_MISFIT).mean())


class GroundLearner:
    def __init__(self, mount: MountSettings) -> None:
        self._mount = mount
        self.reset()

    def reset(self) -> None:
        self._filter, self._challenger = _Filter(), _Filter()
        self._tilt = np.zeros(3)
        self._last: Scene | None = None
        self._elapsed_s = self._challenged_s = self._lead = 0.0

    def predict(self, scene: Scene) -> Scene:
        """The scene with the ground as it should be now, given the camera's motion."""
        last, self._last = self._last or scene, scene
        self._elapsed_s = scene.time_s - last.time_s
        _, dy, zoom, roll = step = scene.motion - last.motion
        self._tilt = self._tilt * np.exp(-self._elapsed_s / TILT_MEMORY_S) + (-dy / scene.focal_px, 0, roll)
        moving = np.hypot(*step[:2]) / scene.focal_px + abs(zoom) > 0.01 * self._elapsed_s + 3e-4
        for one in (self._filter, self._challenger):
            one.wander(DRIFT_MOVING if moving else DRIFT_AT_REST, self._elapsed_s)
        return self._placed(scene)

    def update(self, scene: Scene, boxes: Array) -> Scene:
        """Learns from the boxes of people who are certain and in full view."""
        if not len(boxes):
            return scene
        bodies = Bodies.of(boxes, dataclasses.replace(scene, ground=self._tilted(self._filter.ground)))
        rays = bodies.foot_rays @ cv2.Rodrigues(self._tilt)[0]
        feet_noise = FEET_SPREAD * bodies.heights_px / scene.focal_px * self._filter.ground.plane[1]
        noise = (BODY_SPREAD**2 + BOX_SPREAD**2) * bodies.inverse_depths**2 + feet_noise**2
        seen = rays, bodies.inverse_depths, noise, self._elapsed_s
        self._lead += (self._filter.update(*seen) - self._challenger.update(*seen)) * self._elapsed_s
        self._challenged_s += self._elapsed_s
        if self._challenged_s >= CHALLENGE_S:
            if self._lead > WINNING_LEAD * self._challenged_s:
                self._filter = self._challenger
            self._challenger, self._challenged_s, self._lead = _Filter(), 0.0, 0.0
        return self._placed(scene)

    def _tilted(self, ground: Ground) -> Ground:
        turn = cv2.Rodrigues(self._tilt)[0]
        return Ground(turn @ ground.plane, turn @ ground.covariance @ turn.T, ground.source)

    def _placed(self, scene: Scene) -> Scene:
        """The mount's angles mean nothing in pixels until the focal length is known."""
        ground = with_mount(self._filter.ground, self._mount) if scene.camera else self._filter.ground
        return dataclasses.replace(scene, ground=self._tilted(ground))


def height_misfit(boxes: Array, scene: Scene) -> Array:
    """By how many standard deviations each box is too tall for where it stands."""
    bodies = Bodies.of(boxes, scene)
    expected, doubt = scene.ground.inverse_depths(bodies.foot_rays)
    typical = np.maximum(bodies.inverse_depths, expected)
    return (bodies.inverse_depths - expected) / np.sqrt(doubt + (BODY_SPREAD**2 + 2 * BOX_SPREAD**2) * typical**2)
