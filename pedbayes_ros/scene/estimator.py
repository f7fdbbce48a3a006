"""Keeps what is known of the scene: the camera's pose, and the ground."""

import dataclasses

import numpy as np

from pedbayes_ros.core.boxes import cut_by_border, iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Ground, Scene, Status
from pedbayes_ros.scene.background_flow import BackgroundFlow
from pedbayes_ros.scene.ground import GroundLearner
from pedbayes_ros.scene.mount import MountSettings
from pedbayes_ros.scene.odometer import Odometer

TEACHING_SCORE, TEACHING_STANCE = 0.6, 0.8  # of the person network
LINKED_IOU = 0.2  # between one person's boxes in two frames


class SceneEstimator:
    def __init__(self, mount: MountSettings) -> None:
        self._flow, self.odometer, self._learner = BackgroundFlow(), Odometer(), GroundLearner(mount)
        self.reset()

    def reset(self) -> None:
        for part in (self._flow, self.odometer, self._learner):
            part.reset()
        self._people, self._motion, self._ground = np.zeros((0, 4)), np.zeros(4), Ground()

    def update(self, frame: Frame) -> Scene:
        """A blind frame shows no flow. The next one that is seen makes up for it."""
        flow = None if frame.scene.status == Status.BLIND else self._flow.update(frame.grey, self._people)
        if flow:
            self._motion = self._motion + flow.shift
        scene = dataclasses.replace(frame.scene, motion=self._motion, ground=self._ground)
        scene = dataclasses.replace(scene, pose=self.odometer.update(scene, frame.placement, flow))
        scene = self._learner.predict(scene, frame.placement)
        self._ground = scene.ground
        return scene

    def learn(self, candidates: Detections, people: Detections, period_s: float = 0.0) -> Scene:
        """The scene, with its ground corrected by those of the network's `people` who surely stand on it, whole.

        They must have been likely a frame ago too. Clutter is sure now and then, and would tilt a vague ground.
        """
        scene, cues = candidates.scene, people.cues
        is_sure = (people.score > TEACHING_SCORE) & (np.minimum(cues.upright, cues.on_ground) > TEACHING_STANCE)
        is_cut = cut_by_border(people.boxes, scene.view.size).any(axis=1)
        was_likely = (iou(people.boxes, self._people) > LINKED_IOU).any(axis=1)
        self._people = candidates.boxes[candidates.is_likely]
        return self._learner.update(scene, people.boxes[is_sure & ~is_cut & was_likely], period_s)
