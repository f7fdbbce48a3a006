"""The view from above: the camera at the bottom, its field of view, and each person's ellipse, velocity and trail."""

from collections import deque

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.people import People
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.output.lettering import WHITE, colour_of, label_of, write
from pedbayes_ros.output.obstacles import ellipses

REACHES_M = (5, 10, 20, 40, 80)
SHRINKING_S = 5.0  # everybody must have been nearer for this long before the view zooms in
TRAIL_S = 4.0
BEHIND = 0.08  # the share of the picture that lies behind the camera
NIGHT, FIELD, GRID, SCALE = (28, 28, 28), (52, 48, 44), (110, 110, 110), (190, 190, 190)


class FromAbove:
    def __init__(self) -> None:
        self._trails: dict[int, deque[tuple[float, Array]]] = {}  # in the epoch's own world
        self._farthest: deque[tuple[float, float]] = deque()
        self._epoch = 0

    def paint(self, people: People, target: int, side_px: int) -> Array:
        scene, canvas = people.scene, np.full((side_px, side_px, 3), NIGHT, np.uint8)
        if scene.camera is None:
            write(canvas, "no calibration, so no metres", (10, side_px // 2), WHITE)
            return canvas
        self._remember(people)
        farthest_m = max(range_m for _, range_m in self._farthest)
        plan = _Plan(scene, side_px, next((reach for reach in REACHES_M if reach > farthest_m), REACHES_M[-1]))
        plan.paint_ground(canvas)

        for i, (person, ellipse) in enumerate(zip(people.id.tolist(), ellipses(people), strict=True)):
            colour, foot = colour_of(person), people.position[i]
            x, y = plan.pixels(foot).tolist()
            if person:
                trail = scene.pose.own.from_parent(np.array([place for _, place in self._trails[person]]))
                cv2.polylines(canvas, [plan.pixels(trail)], False, colour, 1, cv2.LINE_AA)
            cv2.polylines(canvas, [plan.pixels(ellipse)], True, colour, 1, cv2.LINE_AA)
            cv2.circle(canvas, (x, y), 4, colour, 1 if people.seconds_since_seen[i] else -1, cv2.LINE_AA)
            if people.is_moving[i]:  # to where they will be in a second
                tip = plan.pixels(foot + people.velocity[i]).tolist()
                cv2.arrowedLine(canvas, (x, y), tip, colour, 2, cv2.LINE_AA, tipLength=0.3)
            if person and person == target:
                cv2.circle(canvas, (x, y), 9, WHITE, 2, cv2.LINE_AA)
            write(canvas, label_of(person), (x + 10, y - 4), colour)
        return canvas

    def _remember(self, people: People) -> None:
        scene = people.scene
        if scene.epoch != self._epoch:
            self._epoch, self._trails, self._farthest = scene.epoch, {}, deque()
        self._trails = {person: self._trails.get(person, deque()) for person in people.id.tolist()}
        for person, place in zip(people.id.tolist(), scene.pose.own.to_parent(people.position), strict=True):
            self._trails[person].append((scene.time_s, place))
            while self._trails[person][0][0] < scene.time_s - TRAIL_S:
                self._trails[person].popleft()
        self._farthest.append((scene.time_s, (people.position @ scene.ground.level_axes[1]).max(initial=0)))
        while self._farthest[0][0] < scene.time_s - SHRINKING_S:
            self._farthest.popleft()


class _Plan:
    """From the upright frame's axes to the picture's pixels."""

    def __init__(self, scene: Scene, side_px: int, reach_m: float) -> None:
        self._scene, self._reach_m = scene, reach_m
        self._camera_px = np.array([side_px / 2, (1 - BEHIND) * side_px])
        self._px_per_m = (1 - 2 * BEHIND) * side_px / reach_m

    def pixels(self, points: Array) -> Array:
        offsets_m = points @ self._scene.ground.level_axes[:2].T * (1, -1)
        return np.round(self._camera_px + self._px_per_m * offsets_m).clip(-1e4, 1e4).astype(np.int32)

    def paint_ground(self, canvas: Array) -> None:
        width, height = self._scene.view.size
        rays = self._scene.rays(np.column_stack([np.linspace(0, width, 5), np.full(5, height / 2)]))
        camera = self.pixels(np.zeros(3))
        field = np.vstack([camera, self.pixels(3 * self._reach_m * rays / np.linalg.norm(rays, axis=1)[:, None])])
        cv2.fillPoly(canvas, [field], FIELD, cv2.LINE_AA)
        for range_m in np.arange(1, 6) * self._reach_m / 5:
            radius_px = round(range_m * self._px_per_m)
            cv2.circle(canvas, camera.tolist(), radius_px, GRID, 1, cv2.LINE_AA)
            write(canvas, f"{range_m:g} m", (int(camera[0]) + 3, int(camera[1]) - radius_px + 14), SCALE)
        cv2.drawMarker(canvas, camera.tolist(), WHITE, cv2.MARKER_TRIANGLE_UP, 12, 2, cv2.LINE_AA)
