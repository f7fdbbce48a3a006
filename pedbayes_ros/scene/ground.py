"""Learns the ground from the people on it, with no labels.

A person's inverse depth follows from their box's height, and is linear in the ray through their feet. A Kalman filter
fits that line. The robot's own quick tilts are measured and applied on top; people correct what remains.
"""

from dataclasses import replace

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, intersection
from pedbayes_ros.core.pose import Placement, rotation_of, vector_of
from pedbayes_ros.core.scene import Ground, GroundSource, Scene
from pedbayes_ros.scene.body import BODY_SIGMA, SHORTEST_ADULT_M, Bodies
from pedbayes_ros.scene.mount import LEVEL, SLOPE, Mount, MountSettings

FIRST_PLANE, FIRST_COVARIANCE = np.array([0, 0.6, 0.02]), np.diag([0.02, 0.7, 0.15]) ** 2
BOX_SIGMA = 0.04  # a box's height against the body's
FEET_SIGMA = 0.03  # its lower edge against the feet, as a share of its height
PERSON_MEMORY_S = 2.0  # the same person is worth one new observation in this time
TILT_MEMORY_S = 2.0  # measured tilt fades, since its sum drifts
DRIFT_AT_REST, DRIFT_MOVING = 0.001, 0.008  # of the tilt, in radians in the square root of a second
HEIGHT_DRIFT = 0.002
STILL_RAD_S, FLOW_NOISE_RAD = 0.01, 3e-4  # the most flow of a camera at rest
TALL_SIGMAS, SHORT_SIGMAS = 3.0, 2.0  # beyond which somebody hardly teaches: children are common, and giants are not
# A second filter starts afresh after this much time with people. It takes over if they fitted it that much better.
CHALLENGE_S, WINNING_LEAD, WORST_MISFIT = 3.0, 1.8, 6.0
MOST_OVERLAP = 0.2  # of a box with another. More may be a second box on one person, or hide their feet
LEAST_ADULTS = 2  # in one picture, to teach anything where the mount is known
MOST_WITNESSES, WORST_CHI2 = 6, 9.0  # against a reading of the mount: the people who count, and what one can say


class _Filter:
    def __init__(self) -> None:
        self.ground = Ground(FIRST_PLANE, FIRST_COVARIANCE, GroundSource.UNKNOWN)

    def predict(self, turn: Array, drift: float, elapsed_s: float) -> None:
        if self.ground.source == GroundSource.UNKNOWN:
            return
        ground = self.ground = self.ground.turned(turn)
        if ground.covariance.trace() < FIRST_COVARIANCE.trace():
            process_noise = np.diag([drift / 2, HEIGHT_DRIFT, drift]) ** 2 * (ground.plane @ ground.plane) * elapsed_s
            self.ground = replace(ground, covariance=ground.covariance + process_noise)

    def update(self, rays: Array, inverse_depths: Array, noise: Array, elapsed_s: float) -> float:
        """In information form: P' = (P^-1 + H' W H)^-1, and x += P' H' W v, where W gives outliers less weight.

        Gives the people's mean misfit, from before it learnt of them.
        """
        expected, variance = self.ground.inverse_depths(rays)
        innovation = inverse_depths - expected
        gate_sigmas = np.where(innovation > 0, TALL_SIGMAS, SHORT_SIGMAS)
        oddness = innovation**2 / (variance + noise) / gate_sigmas**2
        share = 0.5 if self.ground.source == GroundSource.UNKNOWN else min(elapsed_s / PERSON_MEMORY_S, 1)
        information = share / (1 + oddness) ** 2 / noise
        covariance = np.linalg.inv(np.linalg.inv(self.ground.covariance) + (rays.T * information) @ rays)
        plane = self.ground.plane + covariance @ rays.T @ (information * innovation)
        self.ground = Ground(plane, covariance, GroundSource.PEOPLE)
        return float(np.minimum(innovation**2 / noise, WORST_MISFIT).mean())


class _Census:
    """How many different people have taught. Seeing one again does not average away their height."""

    def __init__(self) -> None:
        self.people = self._present = 0.0

    def update(self, count: int, elapsed_s: float) -> None:
        """Somebody has come if there are more than there were of late."""
        self.people += max(count - round(self._present), 0)
        self._present = max(self._present + min(elapsed_s / PERSON_MEMORY_S, 1) * (count - self._present), count)

    def without_one(self, ground: Ground) -> Ground:
        """Whoever is placed on this ground may have taught it. Its scale is only as sure as the others make it."""
        scale_variance = BODY_SIGMA**2 / max(self.people - 1, 0.1)
        return replace(ground, covariance=ground.covariance + scale_variance * np.outer(ground.plane, ground.plane))


class GroundLearner:
    def __init__(self, typed: MountSettings) -> None:
        self._typed = typed
        self.reset()

    def reset(self) -> None:
        self._filter, self._challenger, self._census = _Filter(), _Filter(), _Census()
        self._tilt, self._tilt_variance = np.zeros(3), 0.0
        self._chi2: Array | float = 0.0  # a fading mean over the people, for each hypothesis about the mount
        self._last: Scene | None = None
        self._placement, self.mount = Placement(), Mount()
        self._elapsed_s = self._challenged_s = self._lead = 0.0

    def predict(self, scene: Scene, placement: Placement) -> Scene:
        """The scene with the ground as it should be now. A turn of the head lasts, and a tilt of the robot passes."""
        last = self._last or scene
        self._elapsed_s = scene.time_s - last.time_s
        before, now = self._placement.on_base, placement.on_base
        head_turn = now.rotation.T @ before.rotation if before and now else np.eye(3)
        robot_turn = vector_of(scene.pose.own.rotation.T @ last.pose.own.rotation @ head_turn.T)
        tilt: Array = robot_turn - (robot_turn @ last.ground.down) * last.ground.down

        kept = np.exp(-self._elapsed_s / TILT_MEMORY_S)
        self._tilt = kept * head_turn @ self._tilt + tilt
        self._tilt_variance = kept**2 * self._tilt_variance + scene.pose.turn_variance - last.pose.turn_variance
        x_px, y_px, log_zoom, _ = scene.motion - last.motion
        flow_rad = np.hypot(x_px, y_px) / scene.focal_px + abs(log_zoom)
        is_moving = flow_rad > STILL_RAD_S * self._elapsed_s + FLOW_NOISE_RAD
        for one in (self._filter, self._challenger):
            one.predict(head_turn, DRIFT_MOVING if is_moving else DRIFT_AT_REST, self._elapsed_s)

        # The mount's angles mean nothing in pixels until the focal length is known.
        self._placement, self.mount = placement, Mount.of(self._typed, placement) if scene.camera else Mount()
        return self._placed(scene)

    def update(self, scene: Scene, boxes: Array, period_s: float = 0.0) -> Scene:
        """Learns from the boxes of people who are certain and in full view. They come once in `period_s` at most."""
        self._elapsed_s = max(self._elapsed_s, period_s)
        if self.mount.is_known and len(boxes):
            boxes = self._several_adults(scene, boxes)
        if not len(boxes):
            return scene
        tilt = rotation_of(self._tilt)
        bodies = Bodies.of(boxes, replace(scene, ground=self._filter.ground.turned(tilt)))
        rays = bodies.foot_rays @ tilt
        feet_noise = FEET_SIGMA * bodies.heights_px / scene.focal_px * self._filter.ground.plane[1]
        noise = (BODY_SIGMA**2 + BOX_SIGMA**2) * bodies.inverse_depths**2 + feet_noise**2
        self._census.update(len(rays), self._elapsed_s)
        seen = rays, bodies.inverse_depths, noise, self._elapsed_s
        misfit, challengers_misfit = self._filter.update(*seen), self._challenger.update(*seen)
        if self.mount != Mount():
            self._judge_mount(rays, bodies.inverse_depths, noise)
        self._judge_challenger(misfit - challengers_misfit)
        return self._placed(scene)

    def _judge_mount(self, rays: Array, inverse_depths: Array, noise: Array) -> None:
        planes = np.array([ground.plane for ground, _ in self.mount.hypotheses(self._filter.ground)])
        innovations = inverse_depths - planes @ rays.T
        chi2 = np.minimum(innovations**2 / noise, WORST_CHI2).mean(axis=1)
        self._chi2 = self._chi2 + min(self._elapsed_s / PERSON_MEMORY_S, 1) * (chi2 - self._chi2)

    def _judge_challenger(self, lead: float) -> None:
        self._lead += lead * self._elapsed_s
        self._challenged_s += self._elapsed_s
        if self._challenged_s < CHALLENGE_S:
            return
        if self._lead > WINNING_LEAD * self._challenged_s:
            self._filter = self._challenger
        self._challenger, self._challenged_s, self._lead = _Filter(), 0.0, 0.0

    def _several_adults(self, scene: Scene, boxes: Array) -> Array:
        """One person cannot tell a wrong mount from their own height. Nor can any number of children."""
        touches = intersection(boxes, boxes) > MOST_OVERLAP * area(boxes)[:, None]
        boxes = boxes[touches.sum(axis=1) == 1]  # each touches itself
        level = self.mount.ground(LEVEL, self._filter.ground).turned(rotation_of(self._tilt))
        downhill = level.turned(rotation_of(-SLOPE.tilt_sigma_rad * level.level_axes[0]))
        boxes = boxes[Bodies.of(boxes, replace(scene, ground=level)).heights_m(downhill) > SHORTEST_ADULT_M]
        return boxes if len(boxes) >= LEAST_ADULTS else boxes[:0]

    def _likeliest(self) -> Ground:
        """The hypothesis about the mount that costs least, once the people have had their say."""
        learnt = self._filter.ground
        if self.mount == Mount():
            return learnt
        if learnt.source == GroundSource.UNKNOWN:
            return self.mount.ground(LEVEL, learnt)
        grounds, costs = zip(*self.mount.hypotheses(learnt), strict=True)
        witnesses = min(self._census.people, MOST_WITNESSES)
        return grounds[np.argmin(np.array(costs) + witnesses * self._chi2)]

    def _placed(self, scene: Scene) -> Scene:
        ground = self._likeliest()
        if ground.source in (GroundSource.PEOPLE, GroundSource.PEOPLE_AGAINST_MOUNT):
            ground = self._census.without_one(ground)
        elif ground.source == GroundSource.MOUNT:
            across = (ground.plane @ ground.plane) * np.eye(3) - np.outer(ground.plane, ground.plane)
            ground = replace(ground, covariance=ground.covariance + self._tilt_variance * across)
        self._last = replace(scene, ground=ground.turned(rotation_of(self._tilt)))
        return self._last


def height_misfit(boxes: Array, scene: Scene) -> Array:
    """By how many standard deviations each box is too tall for where it stands."""
    bodies = Bodies.of(boxes, scene)
    expected, variance = scene.ground.inverse_depths(bodies.foot_rays)
    typical = np.maximum(bodies.inverse_depths, expected)
    return (bodies.inverse_depths - expected) / np.sqrt(variance + (BODY_SIGMA**2 + 2 * BOX_SIGMA**2) * typical**2)
