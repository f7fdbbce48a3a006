"""Where to scan in this frame: the rows where the ground allows a person or one is known, and in turn all rows."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around, feet
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.detection.upright import hog
from pedbayes_ros.scene.body import Bodies

LEVEL_STEP = 1.16
OVERHANG_PX = 56  # of a window's 128: the body may then be 42% beyond the top or bottom border
BAND_SIGMAS = 2.0
BAND_BODY_SIGMA = 0.07  # of a box's height, as a share
SWEEP_S = 0.9
GOLDEN_SECTION = 0.382  # as a step of phase, it keeps the sweeps of the costly levels apart
TURNS = 3  # a level is scanned in one frame of this many


class SearchPlan:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._last_s: float | None = None
        self._swept = 0.0  # in rounds of all levels
        self._frames = 0

    def update(self, scene: Scene, known: Array, min_height_px: float) -> list[hog.Level]:
        """Neighbouring levels take turns, as a person shows on several, and those already found are carried."""
        levels = hog.levels(scene.view.size, min_height_px, LEVEL_STEP, OVERHANG_PX)
        last_s, self._last_s = self._last_s, scene.time_s
        if last_s is None or not levels:
            return levels
        self._frames += 1
        is_swept = self._sweep(len(levels), scene.time_s - last_s)
        first, last = _likely_feet(np.array([level.body_height_px for level in levels]), scene, known)
        plan = []
        for i, level in enumerate(levels):
            if is_swept[i]:
                plan.append(level)
            elif (i + self._frames) % TURNS == 0:
                plan.append(level.with_feet_between(first[i], last[i]))
        return plan

    def _sweep(self, count: int, elapsed_s: float) -> Array:
        """Whether each level is due to be scanned in full."""
        before = self._swept
        self._swept += elapsed_s / SWEEP_S
        phases = np.arange(count) * GOLDEN_SECTION
        return np.floor(before + phases) != np.floor(self._swept + phases)


def _likely_feet(heights_px: Array, scene: Scene, known: Array) -> tuple[Array, Array]:
    """The possible rows, widened to those on which somebody of about that height is known to stand."""
    first, last = _possible_feet(heights_px, scene)
    fits = np.abs(np.log(heights_px[:, None] / known[:, 3])) < np.log(LEVEL_STEP)
    soles = feet(known)[:, 1]
    first_known = np.where(fits, soles, np.inf).min(axis=1, initial=np.inf)
    last_known = np.where(fits, soles, -np.inf).max(axis=1, initial=-np.inf)
    return np.minimum(first, first_known), np.maximum(last, last_known)


def _possible_feet(heights_px: Array, scene: Scene) -> tuple[Array, Array]:
    """The first and last row on which a person of each height can stand, somewhere across the picture."""
    width, height = scene.view.size
    rows = np.linspace(0, 1.5 * height, 61)
    soles = np.column_stack([np.repeat([0.1 * width, 0.9 * width], len(rows)), np.tile(rows, 2)])
    probe_px = height / 4
    bodies = Bodies.of(around(soles - (0, probe_px / 2), np.full_like(soles, probe_px)), scene)
    expected, variance = scene.ground.inverse_depths(bodies.foot_rays)
    margin = BAND_SIGMAS * np.sqrt(variance + (BAND_BODY_SIGMA * expected) ** 2)
    to_px = probe_px / bodies.inverse_depths
    shortest = ((expected - margin) * to_px).reshape(2, -1).min(axis=0)
    tallest = ((expected + margin) * to_px).reshape(2, -1).max(axis=0)
    fits = (heights_px[:, None] * LEVEL_STEP**0.5 >= shortest) & (heights_px[:, None] / LEVEL_STEP**0.5 <= tallest)
    return np.where(fits, rows, 1e6).min(axis=1), np.where(fits, rows, -1e6).max(axis=1)
