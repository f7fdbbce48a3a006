"""Whether the picture is upright. The network is shown it turned, until somebody stands more surely in it as it is."""

import math
from dataclasses import replace

from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.stage import Stage
from pedbayes_ros.core.view import View
from pedbayes_ros.detection.network import PersonNetwork
from pedbayes_ros.detection.proposers import CHECK_PERIOD_S
from pedbayes_ros.intake.admission import upright

LEAST_VOTES = 2


class Orientation(Stage):
    def __init__(self, network: PersonNetwork) -> None:
        self._network = network

    def reset(self) -> None:
        self._tried_s, self._votes, self._is_settled = -math.inf, 0, False

    def update(self, frame: Frame, people: Detections) -> int | None:
        """The `image_rotation_deg` with which people would stand, if it is another. `people` are the network's."""
        self.enter(scene := frame.scene)
        other_deg = 0 if scene.view.rotation_deg else 180
        is_due = scene.time_s - self._tried_s >= CHECK_PERIOD_S  # so in a frame in which the network has run
        if frame.is_readable and is_due and not self._is_settled:
            turn = View(scene.view.size, rotation_deg=(other_deg - scene.view.rotation_deg) % 360)
            turned = Frame(upright(frame.image, turn), replace(scene, view=replace(scene.view, rotation_deg=other_deg)))
            others = self._network.people(turned, turned.scene)
            theirs, own = (found.score[found.surely_stands].max(initial=0) for found in (others, people))
            self._tried_s, self._is_settled = scene.time_s, own > theirs
            self._votes = self._votes + 1 if theirs > people.score.max(initial=0) else 0
        return other_deg if self._votes >= LEAST_VOTES else None
