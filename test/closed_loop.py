"""A simulated robot between our real nodes and Nav2's. Its clock runs as fast as they answer, and no faster."""

import math
import os
import re
import signal
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from ament_index_python.packages import get_package_prefix
from driving import Odometry, Robot
from geometry_msgs.msg import Twist
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan

from pedbayes_ros.ros import topics
from pedbayes_ros.ros.messages.images import header_of, stamp_of

PERIOD_S = 0.1  # of the camera, and so also the age of a cloud when the monitor uses it
BASE_TIMEOUT_S = 0.5
SPEED_M_S, TURN_RAD_S = 0.6, 1.0
STUCK_S, TURN_AWAY_S, DRIVE_ON_S = 2.0, 2.0, 3.0
SCAN_ANGLES = np.linspace(-np.pi, np.pi, 180, endpoint=False)


@dataclass
class Driver:
    """It heads for the goal, and turns when it has been stopped for 2 s with nobody reported."""

    goal: tuple[float, float]
    stuck_s: float = 0.0
    detour_s: float = math.inf  # since it began

    def command(self, robot, has_moved, somebody_is_reported):
        self.stuck_s = 0 if has_moved or somebody_is_reported else self.stuck_s + PERIOD_S
        self.detour_s = 0 if self.stuck_s >= STUCK_S else self.detour_s + PERIOD_S
        if self.detour_s < TURN_AWAY_S + DRIVE_ON_S:
            return (0, TURN_RAD_S) if self.detour_s < TURN_AWAY_S else (SPEED_M_S, 0)
        bearing = math.remainder(math.atan2(self.goal[1] - robot.y, self.goal[0] - robot.x) - robot.yaw, math.tau)
        return SPEED_M_S * (abs(bearing) < 0.5), np.clip(2 * bearing, -TURN_RAD_S, TURN_RAD_S)


class Loop:
    def __init__(self, rig, scenery):
        self.rig, self.camera, self.robot = rig, rig.camera(), Robot()
        self._scenery, self._odometry = scenery, Odometry(rig, self.camera, scenery)
        self.clouds, self.people, self.targets = map(rig.listen, (topics.OBSTACLES, topics.PEOPLE, topics.TARGET))
        self._commands = rig.listen(topics.Topic("cmd_vel", "geometry_msgs/Twist", ""))
        self._wishes = rig.node.create_publisher(Twist, "cmd_vel_smoothed", 1)
        self._clock, self._scans = (
            rig.node.create_publisher(Clock, "/clock", 1),
            rig.node.create_publisher(LaserScan, "scan", 1),
        )
        self.speed, self.turn_rate, self._commanded_s, self.time_s = 0.0, 0.0, 0.0, 0.0

    def launch(self, file, *arguments):
        self.rig.process("ros2", "launch", "pedbayes_ros", file, "use_sim_time:=true", *arguments)

    def run(self, package, executable, *arguments):
        self.rig.process(Path(get_package_prefix(package), "lib", package, executable), "--ros-args", *arguments)

    def kill(self, node):
        os.kill(
            int(re.findall(rf"\[{node}-\d+\]: process started with pid \[(\d+)\]", self.rig.log)[-1]), signal.SIGKILL
        )

    def begin(self, seed):
        """Afresh, in another place, once the monitor lets the robot turn. Gives the random numbers of that seed."""
        random = np.random.default_rng(seed)
        self.robot, self.camera.stamp_ns = Robot(height_m=random.uniform(0.4, 1.2)), self.camera.stamp_ns + 20 * 10**9
        self._odometry.mount(self.robot.height_m)
        self._scenery.heading = random.uniform(-1.9, -0.6)  # there the backdrop is the right way up
        start, self._commanded_s = self.robot, -math.inf

        def wait():
            self.step(wish=(0, 0.01))
            self.robot = start

        self.rig.until(
            lambda: self.turn_rate and self.camera.is_answered(self.people) and not self.clouds[-1].width, wait, 0
        )
        self.time_s = self._commanded_s = 0.0
        return random

    def drive(self, driver, walkers=(), **options):
        somebody_is_reported = bool(self.people[-1].people)
        self.step(walkers, driver.command(self.robot, self.speed or self.turn_rate, somebody_is_reported), **options)

    def step(self, walkers=(), wish=None, walls=(), spoil=lambda picture: picture):
        """One frame. `spoil` may give None, for a camera that is dead."""
        picture = spoil(self._scenery.picture(self.robot, walkers, walls))
        self._odometry.send(self.robot, picture=picture)
        self._odometry.send_pose(self.robot, now_ns := self.camera.stamp_ns + round(0.999e9 * PERIOD_S))
        self._scans.publish(self._scan(walls))
        self._clock.publish(Clock(clock=header_of(now_ns, "").stamp))
        self._wait(lambda: self.camera.is_answered(self.clouds) and self.camera.is_answered(self.people), PERIOD_S * 2)
        self._commands.clear()
        if wish:
            command = Twist()
            command.linear.x, command.angular.z = map(float, wish)
            self._wishes.publish(command)
        self._wait(lambda: self._commands, PERIOD_S / (3 if wish else 1))
        self._move()

    def _wait(self, done, most_s):
        deadline_s = time.monotonic() + most_s
        while not done() and time.monotonic() < deadline_s:
            self.rig.spin(0.002)

    def _move(self):
        self.time_s += PERIOD_S
        if self._commands:
            self.speed, self.turn_rate = self._commands[-1].linear.x, self._commands[-1].angular.z
            self._commanded_s = self.time_s
        elif self.time_s - self._commanded_s > BASE_TIMEOUT_S:
            self.speed = self.turn_rate = 0.0
        robot, step_m = self.robot, PERIOD_S * self.speed
        x, y = robot.x + step_m * math.cos(robot.yaw), robot.y + step_m * math.sin(robot.yaw)
        self.robot = replace(robot, x=x, y=y, yaw=robot.yaw + PERIOD_S * self.turn_rate)

    def _scan(self, walls):
        directions = np.exp(1j * (self.robot.yaw + SCAN_ANGLES))
        ranges_m = np.min(
            [np.full(len(directions), np.inf), *(wall.reach(self.robot, directions) for wall in walls)], axis=0
        )
        scan = LaserScan(header=header_of(self.camera.stamp_ns, "base_link"), ranges=ranges_m.tolist(), range_max=20.0)
        scan.angle_min, scan.angle_increment = -np.pi, float(SCAN_ANGLES[1] - SCAN_ANGLES[0])
        return scan

    @property
    def cloud_age_s(self):
        """By stamps, since a slow machine answers late without being dead."""
        return (self.camera.stamp_ns - stamp_of(self.clouds[-1])) / 1e9

    def range_m(self, walker):
        return math.hypot(walker.x - self.robot.x, walker.y - self.robot.y)
