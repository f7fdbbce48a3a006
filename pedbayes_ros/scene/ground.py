"""Learns the ground from the people on it, with no labels.

A person's inverse depth follows from their box's height, and is linear in the ray through their feet. A Kalman filter
fits that line. The robot's own quick tilts are measured and applied on top; people correct what remains.
"""

from dataclasses import replace

import numpy as np

from pedbayes_ros.core.arrays import AXES, Array
from pedbayes_ros.core.boxes import area, intersection
from pedbayes_ros.core.pose import Placement, rotation_of, vector_of
from pedbayes_ros.core.scene import Ground, GroundSource, Scene
from pedbayes_ros.scene.body import BODY_SIGMA, BOX_SIGMA, SHORTEST_ADULT_M, Bodies
from pedbayes_ros.scene.mount import LEVEL, READINGS, SLOPE, Mount, MountSettings

UNKNOWN = Ground(np.array([0, 0.6, 0]), np.diag([0.02, 0.7, 0.15]) ** 2)
MEMORY_S = 2.0  # the same person is worth one new observation in this time, and a measured tilt fades in it
DRIFT = 0.004  # of the ground's height and pitch, in the square root of a second. Its roll drifts half as fast
TALL_SIGMAS, SHORT_SIGMAS = 3.0, 2.0  # beyond which somebody hardly teaches: children are common, and giants are not
WORST_CHI2, LOST_CHI2 = TALL_SIGMAS**2, 5.0  # of one person; of all who were lately seen, for a ground that is given up
MOST_OVERLAP = 0.2  # of a box with another. More may be a second box on one person, or hide their feet
MOST_WITNESSES = 6  # against a reading of the mount


def _corrected(ground: Ground, rays: Array, inverse_depths: Array, noise: Array, share: float) -> Ground:
    """In information form: P' = (P^-1 + H' W H)^-1, and x += P' H' W v, where W gives outliers less weight."""
    expected, variance = ground.inverse_depths(rays)
    innovation = inverse_depths - expected
    oddness = innovation**2 / (variance + noise) / np.where(innovation > 0, TALL_SIGMAS, SHORT_SIGMAS) ** 2
    information = (0.5 if ground is UNKNOWN else share) / (1 + oddness) ** 2 / noise
    covariance = np.linalg.inv(np.linalg.inv(ground.covariance) + (rays.T * information) @ rays)
    return Ground(ground.plane + covariance @ rays.T @ (information * innovation), covariance, GroundSource.PEOPLE)


class GroundLearner:
    def __init__(self, typed: MountSettings) -> None:
        self._typed = typed
        self.reset()

    def reset(self) -> None:
        self._learnt, self._tilt, self._tilt_variance = UNKNOWN, np.zeros(AXES), 0.0
        # A fading mean over the people, for each hypothesis. The last is the learnt one.
        self._chi2: Array = np.zeros(len(READINGS) + 1)
        self._last: Scene | None = None
        self._placement, self.mount = Placement(), Mount()
        self._elapsed_s = self._present = self._witnesses = 0.0  # people: those of late, and all who have taught

    def predict(self, scene: Scene, placement: Placement) -> Scene:
        """The scene with the ground as it should be now. A turn of the head lasts, and a tilt of the robot passes."""
        last = self._last or scene
        self._elapsed_s = scene.time_s - last.time_s
        before, now = self._placement.on_base, placement.on_base
        head_turn = now.rotation.T @ before.rotation if before and now else np.eye(AXES)
        robot_turn = vector_of(scene.pose.own.rotation.T @ last.pose.own.rotation @ head_turn.T)
        tilt: Array = robot_turn - (robot_turn @ last.ground.down) * last.ground.down

        kept = np.exp(-self._elapsed_s / MEMORY_S)
        self._tilt = kept * head_turn @ self._tilt + tilt
        self._tilt_variance = kept**2 * self._tilt_variance + scene.pose.turn_variance - last.pose.turn_variance
        if self._learnt is not UNKNOWN:
            ground = self._learnt.turned(head_turn)
            noise = np.diag([0.5, 0.5, 1]) ** 2 * (DRIFT / ground.camera_height_m) ** 2 * self._elapsed_s
            self._learnt = ground.widened(noise * (ground.covariance.trace() < UNKNOWN.covariance.trace()))

        # The mount's angles mean nothing in pixels until the focal length is known.
        self._placement, self.mount = placement, Mount.of(self._typed, placement) if scene.camera else Mount()
        return self._placed(scene)

    def update(self, scene: Scene, boxes: Array, period_s: float = 0.0) -> Scene:
        """Learns from the boxes of people who are certain and in full view. They come once in `period_s` at most."""
        tilt, share = rotation_of(self._tilt), min(max(self._elapsed_s, period_s) / MEMORY_S, 1)
        if self.mount.is_known and len(boxes):
            boxes = _several_adults(replace(scene, ground=self.mount.ground(LEVEL, self._learnt).turned(tilt)), boxes)
        if not len(boxes):
            return scene
        bodies = Bodies.of(boxes, replace(scene, ground=self._learnt.turned(tilt)))
        rays, inverse_depths = bodies.foot_rays @ tilt, bodies.inverse_depths
        feet_sigmas = BOX_SIGMA * boxes[:, 3] / scene.focal_px * self._learnt.plane[1]
        noise = (BODY_SIGMA**2 + BOX_SIGMA**2) * inverse_depths**2 + feet_sigmas**2
        self._learnt = _corrected(self._learnt, rays, inverse_depths, noise, share)

        self._witnesses += max(len(boxes) - round(self._present), 0)  # seeing one again does not average their height
        self._present = max(self._present + share * (len(boxes) - self._present), len(boxes))
        planes = np.array([ground.plane for ground, _ in self.mount.hypotheses(self._learnt)])
        chi2 = np.minimum((inverse_depths - planes @ rays.T) ** 2 / noise, WORST_CHI2).mean(axis=1)
        self._chi2 = self._chi2 + share * (chi2 - self._chi2)
        if self._chi2[-1] > LOST_CHI2:
            self._learnt, self._chi2[-1] = _corrected(UNKNOWN, rays, inverse_depths, noise, share), 0
        return self._placed(scene)

    def _placed(self, scene: Scene) -> Scene:
        """On the ground of the hypothesis that costs least, once the people have had their say."""
        grounds, costs = zip(*self.mount.hypotheses(self._learnt), strict=True)
        totals = costs + min(self._witnesses, MOST_WITNESSES) * self._chi2
        ground = grounds[0 if self._learnt is UNKNOWN else np.argmin(totals)]
        along = np.outer(ground.plane, ground.plane)
        if ground.source == GroundSource.MOUNT:
            ground = ground.widened(self._tilt_variance * (along.trace() * np.eye(AXES) - along))
        elif ground.source != GroundSource.UNKNOWN:  # its scale is only as sure as the other witnesses make it
            ground = ground.widened(along * BODY_SIGMA**2 / max(self._witnesses - 1, 0.1))
        self._last = replace(scene, ground=ground.turned(rotation_of(self._tilt)))
        return self._last


def _several_adults(scene: Scene, boxes: Array) -> Array:
    """One person cannot tell a wrong mount from their own height. Nor can any number of children."""
    touches = intersection(boxes, boxes) > MOST_OVERLAP * area(boxes)[:, None]
    boxes = boxes[touches.sum(axis=1) == 1]  # each touches itself
    downhill = scene.ground.turned(rotation_of(-SLOPE.tilt_sigma_rad * scene.ground.level_axes[0]))
    boxes = boxes[Bodies.of(boxes, scene).heights_m(downhill) > SHORTEST_ADULT_M]
    return boxes if len(boxes) > 1 else boxes[:0]


def height_misfit(boxes: Array, scene: Scene) -> Array:
    """By how many standard deviations each box is too tall for where it stands."""
    bodies = Bodies.of(boxes, scene)
    expected, variance = scene.ground.inverse_depths(bodies.foot_rays)
    typical = np.maximum(bodies.inverse_depths, expected)
    return (bodies.inverse_depths - expected) / np.sqrt(variance + (BODY_SIGMA**2 + 2 * BOX_SIGMA**2) * typical**2)
