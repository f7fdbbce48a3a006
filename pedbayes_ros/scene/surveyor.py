"""Keeps what is known of the scene: the camera's pose, and the ground."""

import dataclasses

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border, iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Ground, Scene, Status
from pedbayes_ros.scene.background_flow import BackgroundFlow
from pedbayes_ros.scene.ground import GroundLearner
from pedbayes_ros.scene.mount import MountSettings
from pedbayes_ros.scene.odometer import Odometer

TEACHING_LOG_ODDS = 2.5  # of the second look
SAME_IOU = 0.2  # between one person's boxes in two frames
POSSIBLE_LOG_ODDS = -1.0  # above this, a candidate's flow is not taken for the background's


class Surveyor:
    def __init__(self, mount: MountSettings) -> None:
        self._flow, self.odometer, self._learner = BackgroundFlow(), Odometer(), GroundLearner(mount)
        self.reset()

    def reset(self) -> None:
        for part in (self._flow, self.odometer, self._learner):
            part.reset()
        self._people, self._motion, self._ground = np.zeros((0, 4)), np.zeros(4), Ground()
        self._sure: Array | None = None  # the last frame's boxes that could have taught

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

    def learn(self, candidates: Detections) -> Scene:
        """The candidates' scene, with the ground corrected by those who surely stand on it, upright and whole.

        They must have been sure a frame ago too. Clutter is sure now and then, and would tilt a vague ground.
        """
        cues, scene = candidates.cues, candidates.scene
        self._people = candidates.boxes[np.fmax(cues.look, cues.belief) > POSSIBLE_LOG_ODDS]
        is_cut = cut_by_border(cues.look_box, scene.view.size).any(axis=1)
        is_otherwise = np.fmin(cues.head, cues.on_ground) < 0.5
        sure = cues.look_box[(cues.look > TEACHING_LOG_ODDS) & ~is_cut & ~is_otherwise]
        teachers = sure if self._sure is None else sure[(iou(sure, self._sure) > SAME_IOU).any(axis=1)]
        self._sure = sure
        return self._learner.update(scene, teachers)
