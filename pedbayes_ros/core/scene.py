"""A frame, and what is known about it as a whole."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import centres, clip
from pedbayes_ros.core.camera import Camera
from pedbayes_ros.core.pose import OPTICAL_IN_BODY, CameraPose, Pose
from pedbayes_ros.core.view import View

LEAST_DEPTH_M = 0.01


class Status(IntEnum):
    OK = 0
    NO_CALIBRATION = 1
    BLIND = 2


class GroundSource(IntEnum):
    UNKNOWN = 0  # nobody has been seen yet, and no mount is given
    PEOPLE = 1  # its scale is that of a typical body
    MOUNT = 2  # its scale is that of the given camera height
    PEOPLE_AGAINST_MOUNT = 3  # the people contradict the given mount, which is ignored


@dataclass(frozen=True, eq=False)
class Ground:
    """The ground in the upright frame's optical axes: its points p satisfy `plane @ p == 1`.

    So `plane` is the downward normal over the camera's height, and `plane @ (x, y, 1)` is a foot's inverse depth.
    """

    plane: Array = field(default_factory=lambda: np.array([0, 1.0, 0]))
    covariance: Array = field(default_factory=lambda: np.eye(3))
    source: GroundSource = GroundSource.UNKNOWN

    @cached_property
    def camera_height_m(self) -> float:
        return 1 / max(math.hypot(*self.plane), 1e-6)

    @cached_property
    def down(self) -> Array:
        """The way that people stand. While the plane is vague, this leans towards the picture's own down."""
        leaning = self.plane + np.array([0, 2 * np.sqrt(self.covariance.trace()), 0])
        return leaning / math.hypot(*leaning) if leaning[1] > 0 else np.array([0, 1.0, 0])

    @cached_property
    def level_axes(self) -> Array:
        """The rows right, ahead and up."""
        x, y, z = self.down
        right, ahead = np.array([[y, -x, 0], [-x * z, -y * z, 1 - z * z]]) / max(np.hypot(x, y), 1e-9)
        return np.array([right, ahead, -self.down])

    def turned(self, rotation: Array) -> "Ground":
        return Ground(rotation @ self.plane, rotation @ self.covariance @ rotation.T, self.source)

    def widened(self, covariance: Array) -> "Ground":
        return Ground(self.plane, self.covariance + covariance, self.source)

    def inverse_depths(self, rays: Array) -> tuple[Array, Array]:
        """Where each ray meets the ground, and the variance of that."""
        return rays @ self.plane, ((rays @ self.covariance) * rays).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Scene:
    """What later stages need to know of a frame. It rides with the detections, so that each message stands alone."""

    view: View
    stamp_ns: int = 0  # the header's stamp
    time_s: float = 0.0  # since the epoch's first frame; the only clock that the method reads
    epoch: int = 0  # changes whenever all state must be forgotten
    status: Status = Status.NO_CALIBRATION
    camera: Camera | None = None  # of the camera's own image
    detector: str = ""
    ground: Ground = field(default_factory=Ground)
    # The background's motion about the frame's centre, summed over the epoch: x and y in pixels, log zoom, radians.
    motion: Array = field(default_factory=lambda: np.zeros(4))
    pose: CameraPose = field(default_factory=CameraPose)

    @cached_property
    def level_axes(self) -> Array:
        """The ground's, in the epoch's own world."""
        return self.ground.level_axes @ self.pose.own.rotation.T

    @property
    def to_header(self) -> Pose:
        """From the upright frame's axes to those of the frame that the image's header names."""
        return Pose(OPTICAL_IN_BODY @ self.view.axes.T if self.pose.is_body_frame else self.view.axes.T)

    @property
    def to_world(self) -> Pose:
        """From the upright frame's axes to the world frame. Without tf, the header's frame stands in for that."""
        return self.pose.in_world or self.to_header

    @property
    def focal_px(self) -> float:
        """In frame pixels. Without calibration it is a guess, on which nothing metric is built."""
        return self.camera.fy * self.view.scale if self.camera else float(max(self.view.size))

    @property
    def side_slopes(self) -> Array:
        """How far the view reaches to the left, which is below 0, and to the right, a metre ahead."""
        return self.rays(np.multiply([(0, 0.5), (1, 0.5)], self.view.size))[:, 0]

    def rays(self, points: Array) -> Array:
        """Undistorted rays (x, y, 1) through frame pixels (N, 2), in the upright frame's axes."""
        if self.camera:
            return self.camera.rays(self.view.points_to_source(points)) @ self.view.axes.T
        return np.column_stack([(points - np.divide(self.view.size, 2)) / self.focal_px, np.ones(len(points))])

    def is_covered(self, boxes: Array) -> Array:
        """Whether the lens model holds at the middle of what each box shows."""
        middles = self.view.points_to_source(centres(clip(boxes, self.view.size)))
        return self.camera.covers(middles) if self.camera else np.zeros(len(boxes), bool)

    def pixels(self, points: Array) -> Array:
        """Where `points` (N, 3) are in the frame. What is behind the camera lands far outside it."""
        rays = points[:, :2] / np.maximum(points[:, 2:], LEAST_DEPTH_M)
        rays[:, 0] += np.copysign((points[:, 2] < LEAST_DEPTH_M) / LEAST_DEPTH_M, rays[:, 0])
        if not self.camera:
            return rays * self.focal_px + np.divide(self.view.size, 2)
        rays = rays @ self.view.axes[:2, :2]
        inside = rays.clip(*_field_of_view(self.camera, self.view.source_size))  # beyond it, a lens model folds back
        return self.view.points_to_frame(
            self.camera.pixels(inside) + (rays - inside) * (self.camera.fx, self.camera.fy)
        )

    def follow_camera(self, points: Array, earlier_motion: Array) -> Array:
        """Where background `points` (N, 2) are now, that were seen when `motion` was `earlier_motion`."""
        dx, dy, log_zoom, angle = self.motion - earlier_motion
        turn = np.exp(log_zoom) * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        centre = np.array(self.view.size) / 2
        return (points - centre) @ turn.T + centre + (dx, dy)


@lru_cache(maxsize=4)
def _field_of_view(camera: Camera, size: tuple[int, int]) -> tuple[Array, Array]:
    """The least and the greatest x and y of the image's rays."""
    border = np.array([(x, y) for x in (0, 0.5, 1) for y in (0, 0.5, 1)]) * size
    rays = camera.rays(border)[:, :2]
    return rays.min(axis=0), rays.max(axis=0)
