"""Keeps what is known of the scene: the camera's pose, and the ground."""

import dataclasses
from collections import deque

import numpy as np

from pedbayes_ros.core.boxes import iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Ground, Scene, Status
from pedbayes_ros.scene.background_flow import BackgroundFlow
from pedbayes_ros.scene.ground import GroundLearner
from pedbayes_ros.scene.mount import Mount, MountSettings
from pedbayes_ros.scene.odometer import Odometer

LINKED_IOU = 0.2  # between one person's boxes in two frames
LINKED_FRAMES = 2


class SceneEstimator:
    def __init__(self, mount: MountSettings) -> None:
        self._flow, self.odometer, self._learner = BackgroundFlow(), Odometer(), GroundLearner(mount)
        self.reset()

    def reset(self) -> None:
        for part in (self._flow, self.odometer, self._learner):
            part.reset()
        self._motion, self._ground = np.zeros(4), Ground()
        self._people = deque([np.zeros((0, 4))] * LINKED_FRAMES, LINKED_FRAMES)  # the last frames' likely boxes

    @property
    def mount(self) -> Mount:
        return self._learner.mount

    def update(self, frame: Frame) -> Scene:
        """A blind frame shows no flow. The next one that is seen makes up for it."""
        flow = None if frame.scene.status == Status.BLIND else self._flow.update(frame.grey_pyramid, self._people[-1])
        if flow:
            self._motion = self._motion + flow.shift
        scene = dataclasses.replace(frame.scene, motion=self._motion, ground=self._ground)
        scene = dataclasses.replace(scene, pose=self.odometer.update(scene, frame.placement, flow))
        scene = self._learner.predict(scene, frame.placement)
        self._ground = scene.ground
        return scene

    def learn(self, candidates: Detections, people: Detections, period_s: float = 0.0) -> Scene:
        """The scene, with its ground corrected by those of the network's `people` who surely stand on it, whole.

        They must have been likely in the last frames too. Clutter is sure now and then, and would tilt a vague ground.
        """
        was_likely = np.all([(iou(people.boxes, boxes) > LINKED_IOU).any(axis=1) for boxes in self._people], axis=0)
        self._people.append(candidates.boxes[candidates.is_likely])
        return self._learner.update(candidates.scene, people.boxes[people.surely_stands & was_likely], period_s)
