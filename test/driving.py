"""The street from a robot that drives and turns: a floor, a far backdrop all around, and people who face the camera."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import yaml
from street import FOCAL_PX, INFO, SIZE, Person

from pedbayes_ros.core.boxes import clip
from pedbayes_ros.core.pose import OPTICAL_IN_BODY, Placement, Pose, rotation_of
from pedbayes_ros.output.records import people_records

K = np.array([[FOCAL_PX, 0, 319.5], [0, FOCAL_PX, 239.5], [0, 0, 1]])
FLOOR_PX_PER_M, FLOOR_REACH_M = 100, 14
MONITOR = yaml.safe_load((Path(__file__).parent.parent / "config/nav2_collision_monitor_humble.yaml").read_text())
STOP_ZONE = MONITOR["collision_monitor"]["ros__parameters"]["stop_for_people"]


@dataclass(frozen=True)
class Robot:
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    height_m: float = 0.6
    pan: float = 0.0

    @property
    def base(self):
        return Pose(rotation_of(np.array([0, 0, self.yaw])), np.array([self.x, self.y, 0]))

    @property
    def mount(self):
        return Pose(rotation_of(np.array([0, 0, self.pan])) @ OPTICAL_IN_BODY, np.array([0, 0, self.height_m]))

    @property
    def placement(self):
        return Placement(self.base @ self.mount, self.mount)


@dataclass(frozen=True)
class Walker:
    who: str
    x: float
    y: float
    height_m: float = 1.75
    is_lying: bool = False

    def seen_from(self, robot):
        right, _, ahead = (robot.base @ robot.mount).from_parent(np.array([self.x, self.y, 0]))
        return Person(self.who, right, ahead, self.height_m, is_lying=self.is_lying)


@dataclass(frozen=True)
class Wall:
    """Plain, and higher than the picture. Places on the floor are complex numbers."""

    start: complex
    end: complex

    def reach(self, robot, directions):
        """How many times each direction fits between the robot and the wall."""
        offset, along = self.start - complex(robot.x, robot.y), self.end - self.start
        crossing = (directions.conj() * along).imag + 1e-12
        reach, share = (offset.conjugate() * along).imag / crossing, (offset.conjugate() * directions).imag / crossing
        return np.where((reach > 0) & (share >= 0) & (share <= 1), reach, np.inf)


class Scenery:
    def __init__(self, street):
        self.street, self.heading = street, 0.0  # of the backdrop
        houses = street.backdrop[120:360, 120:-120]
        strip = np.hstack([houses, houses[:, ::-1], houses[::-1], houses[::-1, ::-1], houses[..., ::-1]])
        self._around = cv2.resize(strip, (round(2 * np.pi * FOCAL_PX), SIZE[1] // 2))
        rng = np.random.default_rng(0)
        blotches = sum(
            cv2.resize(rng.normal(0, 10, (n, n)), (512, 512), interpolation=cv2.INTER_CUBIC) for n in (8, 48)
        )
        self._floor = (blotches[..., None] + (125, 130, 135)).clip(0, 255).astype(np.uint8)
        columns, rows = np.meshgrid(np.arange(SIZE[0]) - 319.5, np.arange(SIZE[1] // 2) - 239.5)
        self._columns = (FOCAL_PX * np.arctan(columns / FOCAL_PX)).astype(np.float32)
        self._rows = (rows * FOCAL_PX / np.hypot(columns, FOCAL_PX) + 239.5).astype(np.float32)

    def picture(self, robot, walkers=(), walls=()):
        camera, turned_px = robot.base @ robot.mount, np.float32((robot.yaw + robot.pan + self.heading) * FOCAL_PX)
        above = cv2.remap(self._around, self._columns - turned_px, self._rows, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
        from_floor = K @ camera.rotation.T @ np.column_stack([np.eye(3)[:, :2] / FLOOR_PX_PER_M, -camera.position])
        lower_half = np.array([[1, 0, 0], [0, 1, -SIZE[1] // 2], [0, 0, 1]]) @ from_floor
        below = cv2.warpPerspective(self._floor, lower_half, above.shape[1::-1], borderMode=cv2.BORDER_WRAP)
        below[: round(FOCAL_PX * robot.height_m / FLOOR_REACH_M)] = 125, 130, 135  # further off, it would flicker
        behind, directions = (
            np.vstack([above, below]),
            np.exp(1j * robot.yaw) * (1 - 1j * (np.arange(SIZE[0]) - 319.5) / FOCAL_PX),
        )
        for depths_m in (wall.reach(robot, directions) for wall in walls):
            soles_px = np.where(np.isfinite(depths_m), SIZE[1] / 2 + FOCAL_PX * robot.height_m / depths_m, 0)
            behind[np.arange(SIZE[1])[:, None] < soles_px] = 190, 200, 205
        return self.street.picture(self.in_front(robot, walkers), robot.height_m, behind=behind)

    def in_front(self, robot, walkers):
        return [person for person in (walker.seen_from(robot) for walker in walkers) if person.z > 0.2]

    def boxes(self, robot, walkers):
        """What a good detector would give."""
        boxes = [self.street.box(person, robot.height_m) for person in self.in_front(robot, walkers)]
        boxes = np.reshape(boxes, (-1, 4))
        visible = clip(boxes, SIZE)
        visible = visible[visible[:, 2] > 0.3 * boxes[:, 2]]
        return np.column_stack([visible, np.full(len(visible), 0.95)])


class Drive:
    """Feeds a pipeline, ten frames a second."""

    def __init__(self, scenery, pipeline):
        self.scenery, self.pipeline, self.time_s = scenery, pipeline, 1.0
        scenery.street.shots = 0

    def frame(self, robot, *walkers, boxes=None, depth=None, image=None, info=INFO, **tf):
        """An `external` detector gives `boxes`, by default the true ones. `tf` changes what tf says."""
        self.time_s += 0.1
        image = self.scenery.picture(robot, walkers) if image is None else image
        frame = self.pipeline.admission.update(image, round(self.time_s * 1e9), info, replace(robot.placement, **tf))
        frame = replace(frame, depth=depth)
        return self.pipeline.update(frame, self.scenery.boxes(robot, walkers) if boxes is None else boxes)


class Odometry:
    """Sends tf with each picture."""

    def __init__(self, rig, camera, scenery, frame_id="lens"):
        import tf2_ros

        self._camera, self._scenery, self._frame_id = camera, scenery, frame_id
        self._moving = tf2_ros.TransformBroadcaster(rig.node)
        self._static = tf2_ros.StaticTransformBroadcaster(rig.node).pub_tf
        self.mount(Robot.height_m)

    def mount(self, height_m):
        optical = link("camera_link", "lens", (0, 0, 0), (-0.5, 0.5, -0.5, 0.5))
        self._static.publish(
            self._static.msg_type(transforms=[link("base_link", "camera_link", (0, 0, height_m)), optical])
        )

    def send_pose(self, robot, stamp_ns):
        turn = 0, 0, np.sin(robot.yaw / 2), np.cos(robot.yaw / 2)
        self._moving.sendTransform(link("odom", "base_link", (robot.x, robot.y, 0), turn, stamp_ns))

    def send(self, robot, *walkers, has_tf=True, **given):
        """A `picture` of None is not sent."""
        stamp_ns = self._camera.stamp_ns + 10**8
        if has_tf:
            self.send_pose(robot, stamp_ns)
        if (picture := given["picture"] if given else self._scenery.picture(robot, walkers)) is None:
            self._camera.stamp_ns = stamp_ns
        else:
            self._camera.send(picture, header=link(self._frame_id, "", stamp_ns=stamp_ns).header)


def link(parent, child, shift=(0, 0, 0), turn=(0, 0, 0, 1), stamp_ns=0):
    from geometry_msgs.msg import TransformStamped

    found = TransformStamped(child_frame_id=child)
    found.header.frame_id, (found.header.stamp.sec, found.header.stamp.nanosec) = parent, divmod(stamp_ns, 10**9)
    translation, rotation = found.transform.translation, found.transform.rotation
    translation.x, translation.y, translation.z = map(float, shift)
    rotation.x, rotation.y, rotation.z, rotation.w = map(float, turn)
    return found


def nearest(result, walker):
    """The record of the one of `people` who is nearest to that walker."""
    return min(
        people_records(result.people), key=lambda one: np.hypot(*np.subtract(one["position"][:2], (walker.x, walker.y)))
    )


def stops(cloud):
    """Whether the shipped circle stops a robot that has its level camera over its base, given a `PointCloud2`."""
    points = np.frombuffer(cloud.data, "<f4").reshape(-1, 3)
    return bool((np.hypot(points[:, 0], points[:, 2]) < STOP_ZONE["radius"]).sum() > STOP_ZONE["max_points"])
