"""Where nobody is reported, and somebody may be."""

import numpy as np

from pedbayes_ros.core.arrays import AXES, Array
from pedbayes_ros.core.people import RING_HEIGHT_M, People, rings
from pedbayes_ros.core.pose import Pose
from pedbayes_ros.core.scene import Scene, Status

LINE_AHEAD_M, LINE_STEP_M, WIDEST_SLOPE = 1.0, 0.05, 2.0
SECOND_HYPOTHESIS_SHARE = 0.8  # of the range. A place that is no nearer is part of the first


class Unseen:
    """It outlasts a reset, which is no observation."""

    def __init__(self) -> None:
        self._last: People | None = None
        self._kept: Array = np.zeros((0, AXES))  # the rings of those who were held before a reset
        self._kept_s = 0.0

    def update(self, people: People, nearest: Array, hold_s: float) -> People:
        """`nearest` holds the nearest place that is open for each of `people`."""
        scene = people.scene
        self._carry(scene, hold_s)
        self._last = people
        ranges_m, nearest_m = np.linalg.norm([people.position, nearest] @ scene.ground.level_axes[:2].T, axis=2)
        points = [self._kept, *rings(people.replace(position=nearest)[nearest_m < SECOND_HYPOTHESIS_SHARE * ranges_m])]
        if scene.status == Status.BLIND:
            points.append(_line_across(scene))
        return people.replace(unseen=np.vstack(points)) if scene.camera else people

    def _carry(self, scene: Scene, hold_s: float) -> None:
        """Across a reset, the camera has moved as tf says; or else not at all."""
        if self._last is None:
            return
        before, now = self._last.scene.pose, scene.pose
        if scene.epoch == self._last.scene.epoch:
            step = now.own.inverse() @ before.own
            self._kept_s += scene.time_s - self._last.scene.time_s
        else:
            step = now.in_world.inverse() @ before.in_world if now.in_world and before.in_world else Pose()
            held = self._last[self._last.is_held]
            if len(held):
                self._kept, self._kept_s = np.vstack([self._kept, *rings(held)]), 0.0
        self._kept = step.to_parent(self._kept) if self._kept_s <= hold_s else self._kept[:0]


def _line_across(scene: Scene) -> Array:
    """A blind view is an obstacle ahead, so that the robot may still turn, or back away."""
    right, ahead, up = scene.ground.level_axes
    left_m, right_m = LINE_AHEAD_M * scene.side_slopes.clip(-WIDEST_SLOPE, WIDEST_SLOPE)
    middle = LINE_AHEAD_M * ahead + (RING_HEIGHT_M - scene.ground.camera_height_m) * up
    return middle + np.outer(np.arange(left_m, right_m, LINE_STEP_M), right)
