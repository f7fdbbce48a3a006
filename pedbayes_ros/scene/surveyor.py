"""Keeps what is known of the scene: the camera's motion, and the ground."""

import dataclasses

import numpy as np

from pedbayes_ros.core.boxes import cut_by_border
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Scene, Status
from pedbayes_ros.scene.ego_motion import EgoMotion
from pedbayes_ros.scene.ground import GroundLearner
from pedbayes_ros.scene.mount import MountSettings

TEACHING_LOG_ODDS = 2.5  # of the second look
POSSIBLE_LOG_ODDS = -1.0  # above this, a candidate's flow is not taken for the background's


class Surveyor:
    def __init__(self, mount: MountSettings) -> None:
        self._ego_motion, self._ground = EgoMotion(), GroundLearner(mount)
        self._people = np.zeros((0, 4))

    def reset(self) -> None:
        self._ego_motion.reset()
        self._ground.reset()
        self._people = np.zeros((0, 4))

    def update(self, frame: Frame) -> Scene:
        """A blind frame shows no motion. The next one that is seen makes up for it."""
        if frame.scene.status != Status.BLIND:
            self._ego_motion.update(frame.grey, self._people)
        return self._ground.predict(dataclasses.replace(frame.scene, motion=self._ego_motion.total))

    def learn(self, candidates: Detections) -> Scene:
        """The candidates' scene, with the ground corrected by those who surely stand on it, upright and whole."""
        cues, scene = candidates.cues, candidates.scene
        self._people = candidates.boxes[np.fmax(cues.look, cues.belief) > POSSIBLE_LOG_ODDS]
        is_cut = cut_by_border(cues.look_box, scene.view.size).any(axis=1)
        is_otherwise = np.fmin(cues.head, cues.on_ground) < 0.5
        return self._ground.update(scene, cues.look_box[(cues.look > TEACHING_LOG_ODDS) & ~is_cut & ~is_otherwise])
