"""Sums the camera's steps into a pose that never jumps: tf's where it is sound, and otherwise the flow's."""

from dataclasses import replace

import numpy as np

from pedbayes_ros.core.arrays import AXES, Array
from pedbayes_ros.core.pose import CameraPose, Placement, Pose, PoseSource, rotation_of, vector_of
from pedbayes_ros.core.scene import Scene, Status
from pedbayes_ros.scene.background_flow import Flow
from pedbayes_ros.scene.ego_motion import Step, step_of

# Standard deviations.
STEP_SHARE = 0.02  # of a measured step, against its size
FLOW_TURN_RAD = 0.0007  # of any step that flow measures
FLOW_SPEED_M_S = 0.15
UNSEEN_TURN_RAD_S, UNSEEN_SPEED_M_S = 0.2, 1.0  # of a robot of which nothing is known
TYPICAL_DISTANCE_M = 8.0  # of the background, to make a speed of its expansion

RATE_MEMORY_S = 0.15
COASTING_S = 3.0  # a speed that can no longer be measured fades in this time
MOST_FLOW_SPAN_S = 0.5  # after longer, the floor that was followed has left the picture
# tf has jumped if a step differs from the one before by more than a robot's can.
JUMP, MOST_ACCELERATION = np.array([0.08, 0.04]), np.array([5.0, 15.0])  # in metres, and in radians
# The picture contradicts tf if it has lately panned further than this, beyond what parallax and latency explain.
UNEXPLAINED_RAD, PAN_MEMORY_S, NEAREST_BACKGROUND_M = 0.04, 0.5, 1.0


class Odometer:
    def __init__(self) -> None:
        self.jumps = 0
        self.reset()

    def reset(self) -> None:
        self._pose = CameraPose()
        self._time_s: float | None = None
        self._seen_s, self._seen_rotation = 0.0, np.eye(AXES)  # of the last frame that was not blind, where flow starts
        self._tf_rates: Array | None = None  # linear and angular, of tf's last step
        self.jumped_s, self._unexplained_rad = -np.inf, 0.0

    @property
    def is_contradicted(self) -> bool:
        return self._unexplained_rad > UNEXPLAINED_RAD

    def update(self, scene: Scene, placement: Placement, flow: Flow | None) -> CameraPose:
        """`scene` holds the ground of the frame before."""
        if self._time_s is not None:
            elapsed_s = scene.time_s - self._time_s
            by_tf = self._by_tf(scene, placement, flow, elapsed_s)
            self._pose = by_tf or self._by_flow(scene, flow, elapsed_s)
        self._time_s = scene.time_s
        if scene.status != Status.BLIND:
            self._seen_s, self._seen_rotation = scene.time_s, self._pose.own.rotation
        self._pose = replace(
            self._pose,
            in_world=placement.in_world,
            world_frame=placement.world_frame if placement.in_world else "",
            is_body_frame=placement.is_body_frame,
        )
        return self._pose

    def _by_tf(self, scene: Scene, placement: Placement, flow: Flow | None, elapsed_s: float) -> CameraPose | None:
        last, earlier_rates, self._tf_rates = self._pose, self._tf_rates, None
        if placement.in_world is None or last.in_world is None:
            return None
        step = last.in_world.inverse() @ placement.in_world
        self._tf_rates = np.array([step.position, vector_of(step.rotation)]) / elapsed_s
        if earlier_rates is not None and self._is_jump(step, earlier_rates, scene, flow, elapsed_s):
            self.jumps, self.jumped_s = self.jumps + 1, scene.time_s
            return None
        self._compare_pans(step, scene, flow, elapsed_s)
        if self.is_contradicted:
            return None
        shift_m, turn_rad = np.linalg.norm(self._tf_rates, axis=1) * elapsed_s
        turn_sigma = STEP_SHARE * turn_rad + UNSEEN_TURN_RAD_S * placement.late_s / 4
        moved = self._moved(last.own @ step, elapsed_s, turn_sigma, STEP_SHARE * shift_m)
        return replace(moved, source=PoseSource.TF, speed_sigma=STEP_SHARE * shift_m / elapsed_s)

    def _compare_pans(self, step: Pose, scene: Scene, flow: Flow | None, elapsed_s: float) -> None:
        self._unexplained_rad *= np.exp(-elapsed_s / PAN_MEMORY_S)
        if flow and scene.camera and self._seen_s == self._time_s:
            by_tf, by_flow = vector_of(step.rotation)[1], -flow.shift[0] / scene.focal_px
            explained = abs(by_tf) / 2 + np.linalg.norm(step.position) / NEAREST_BACKGROUND_M
            self._unexplained_rad = max(self._unexplained_rad + abs(by_flow - by_tf) - explained, 0)

    def _is_jump(self, step: Pose, earlier_rates: Array, scene: Scene, flow: Flow | None, elapsed_s: float) -> bool:
        """A step is sound if it goes on as tf's last one did, or as the camera did. Flow judges a turn more finely."""
        last = self._pose
        own_rates = np.array([last.velocity, last.angular_velocity]) @ last.own.rotation
        surprises = np.array([earlier_rates, own_rates]) * elapsed_s - (step.position, vector_of(step.rotation))
        surprise = np.linalg.norm(surprises, axis=2).min(axis=0)
        is_too_far, is_turned_too_far = surprise > JUMP + MOST_ACCELERATION * elapsed_s**2
        if flow and surprise[1] > JUMP[1]:
            by_flow = self._seen_rotation @ step_of(flow, scene).rotation
            is_turned_too_far = np.linalg.norm(vector_of(by_flow.T @ last.own.rotation @ step.rotation)) > JUMP[1]
        return bool(is_too_far or is_turned_too_far)

    def _by_flow(self, scene: Scene, flow: Flow | None, elapsed_s: float) -> CameraPose:
        """What cannot be measured goes on as it went, and its variance grows."""
        last, unseen_s = self._pose, scene.time_s - self._seen_s
        velocity = last.velocity * np.exp(-elapsed_s / COASTING_S)
        if flow is None:
            rotation, source = last.own.rotation, PoseSource.UNKNOWN
            may_be_bridged = scene.status == Status.BLIND  # by the flow into the next frame that is seen
            turn_sigma = 0.0 if may_be_bridged else UNSEEN_TURN_RAD_S * unseen_s
            speed_sigma = UNSEEN_SPEED_M_S
        else:
            step = step_of(flow, scene)
            rotation, source = self._seen_rotation @ step.rotation, PoseSource.FLOW
            turn_sigma = FLOW_TURN_RAD + STEP_SHARE * float(np.linalg.norm(vector_of(step.rotation)))
            velocity, speed_sigma = _velocity(step, flow, unseen_s, rotation, velocity)
        own = Pose(rotation_of(vector_of(rotation)), last.own.position + velocity * elapsed_s)
        moved = self._moved(own, elapsed_s, turn_sigma, speed_sigma * elapsed_s)
        return replace(moved, source=source, speed_sigma=speed_sigma)

    def _moved(self, own: Pose, elapsed_s: float, turn_sigma: float, shift_sigma: float) -> CameraPose:
        last, share = self._pose, 1 - np.exp(-elapsed_s / RATE_MEMORY_S)
        velocity = (own.position - last.own.position) / elapsed_s
        angular_velocity = vector_of(own.rotation @ last.own.rotation.T) / elapsed_s
        return CameraPose(
            own=own,
            velocity=last.velocity + share * (velocity - last.velocity),
            angular_velocity=last.angular_velocity + share * (angular_velocity - last.angular_velocity),
            turn_variance=last.turn_variance + turn_sigma**2,
            shift_variance=last.shift_variance + shift_sigma**2,
        )


def _velocity(step: Step, flow: Flow, span_s: float, rotation: Array, coasting: Array) -> tuple[Array, float]:
    """The camera's velocity in its own world, and the standard deviation of that."""
    if step.travel is None or span_s > MOST_FLOW_SPAN_S:
        return coasting, FLOW_SPEED_M_S + min(TYPICAL_DISTANCE_M * abs(flow.shift[2]) / span_s, UNSEEN_SPEED_M_S)
    return rotation @ step.travel / span_s, FLOW_SPEED_M_S
