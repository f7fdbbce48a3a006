"""Asks tf where the camera is. The nodes and `pedbayes run` ask in the same way, each of its own tree."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pedbayes_ros.core.pose import OPTICAL_IN_BODY, Placement, Pose
from pedbayes_ros.core.settings import Settings, setting

MOST_LATE_S = 0.3  # tf that lags the image by up to this is extrapolated
RATE_SPAN_S = 0.1  # from the motion over this time
FOOTPRINT, BASE_LINK = "base_footprint", "base_link"
MOST_LIFT_M, STEADY_M = 0.35, 0.01  # of `base_link` above the floor; of its height in the world


@dataclass
class FrameSettings(Settings):
    odom_frame_id: str = setting("odom", "The world frame, in which tf gives the camera's pose and `people` go out.")
    base_frame_id: str = setting(
        "", "The robot's frame, for the mount. If unset, base_footprint where tf has it, else base_link."
    )
    optical_frame_id: str = setting("", "Replaces the image's frame id, for a driver that gives no optical frame.")


class Tree(Protocol):
    def pose(self, parent: str, child: str, stamp_ns: int) -> Pose | None: ...

    def newest_ns(self, parent: str, child: str) -> int | None:
        """The last stamp at which it knows the pose: 0 for a static one, and None if the two are not connected."""


class Locator:
    def __init__(self, settings: FrameSettings) -> None:
        self._settings = settings
        self._on_base: dict[tuple[str, str], Pose] = {}  # the last known, which holds while a joint's tf is lost
        self._first_base_height_m: float | None = None

    def placement(self, tree: Tree | None, frame_id: str, stamp_ns: int) -> Placement:
        camera = (self._settings.optical_frame_id or frame_id).lstrip("/")
        if tree is None:
            return Placement(camera_frame=camera)
        world = self._settings.odom_frame_id
        has_footprint = tree.newest_ns(FOOTPRINT, camera) is not None
        base = self._settings.base_frame_id or (FOOTPRINT if has_footprint else BASE_LINK)

        in_world, late_s = _extrapolated(tree, world, camera, stamp_ns)
        problem = "" if in_world else _why_not(tree, world, camera, stamp_ns)
        on_base = _extrapolated(tree, base, camera, stamp_ns)[0] or self._on_base.get((base, camera))
        self._on_base = {(base, camera): on_base} if on_base else {}

        lift_m = self._lift_m(in_world @ on_base.inverse()) if in_world and on_base and base != FOOTPRINT else 0.0
        upright = on_base or in_world
        is_body_frame = upright is not None and _is_body_frame(camera, upright)
        optical = Pose(OPTICAL_IN_BODY) if is_body_frame else Pose()
        return Placement(
            in_world=in_world @ optical if in_world else None,
            on_base=Pose(position=np.array([0, 0, lift_m])) @ on_base @ optical if on_base else None,
            world_frame=world,
            camera_frame=camera,
            base_is_footprint=base == FOOTPRINT,
            is_body_frame=is_body_frame,
            late_s=late_s,
            problem=problem,
            base_problem=f"tf does not connect {base} with {camera}" if in_world and not on_base else "",
        )

    def _lift_m(self, base_in_world: Pose) -> float:
        """Planar odometry may hold the base at its true height. A height that changes is a climb, or drift."""
        height_m = float(base_in_world.position[2])
        if self._first_base_height_m is None:
            self._first_base_height_m = height_m
        is_steady = abs(height_m - self._first_base_height_m) < STEADY_M
        return height_m if is_steady and STEADY_M < height_m < MOST_LIFT_M else 0.0


def _extrapolated(tree: Tree, parent: str, child: str, stamp_ns: int) -> tuple[Pose | None, float]:
    """The pose at that stamp, and by how many seconds tf is too late for it."""
    newest_ns = tree.newest_ns(parent, child)
    if not newest_ns or stamp_ns <= newest_ns:
        return tree.pose(parent, child, stamp_ns), 0.0
    late_s = (stamp_ns - newest_ns) / 1e9
    earlier = tree.pose(parent, child, max(newest_ns - round(RATE_SPAN_S * 1e9), 1))
    newest = tree.pose(parent, child, newest_ns)
    if late_s > MOST_LATE_S or earlier is None or newest is None:
        return None, late_s
    return earlier.towards(newest, 1 + late_s / RATE_SPAN_S), late_s


def _why_not(tree: Tree, world: str, camera: str, stamp_ns: int) -> str:
    newest_ns = tree.newest_ns(world, camera)
    if newest_ns is None:
        return f"tf does not connect {world} with {camera or 'an image that has no frame id'}"
    if newest_ns < stamp_ns:
        return f"tf from {world} to {camera} is over {MOST_LATE_S} s behind the images, or has stopped"
    return f"tf from {world} to {camera} begins after the images' stamps"


def _is_body_frame(name: str, pose: Pose) -> bool:
    """Its z axis is steep and its y axis level. One that is named optical is believed if it looks down."""
    _, y_rise, z_rise = pose.rotation[2]
    return bool((z_rise if "optical" in name else abs(z_rise)) > 0.5 and abs(y_rise) < 0.3)
