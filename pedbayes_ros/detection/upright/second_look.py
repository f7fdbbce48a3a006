"""Applies the second look to a frame's proposals, and to the people of the frame before, whom it carries forward."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, around, centres, clip, iou, suppress
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.detection.upright.look import Look, Sight

CARRY_LOGIT = -1.0
HOPELESS_LOGIT = -4.0
SAME_IOU = 0.5
MOST_CARRIED = 100
MIN_CARRIED_PX = 32


class SecondLook:
    def __init__(self, look: Look) -> None:
        self._look = look
        self.reset()

    def reset(self) -> None:
        self.people = np.zeros((0, 4))
        self._motion = np.zeros(4)

    def update(self, image: Array, proposed: Detections, trusted: bool) -> Detections:
        """The proposals that are left, and the carried people, with the look's findings as cues.

        A `trusted` detector has suppressed its own duplicates, and may know better than the look: none of its boxes go.
        """
        scene, picture = proposed.scene, Pyramid(image)
        known = self._known(scene)
        overlaps = iou(proposed.boxes, known)
        missed = known[~(overlaps > SAME_IOU).any(axis=0)]
        boxes = np.vstack([proposed.boxes, missed])
        detected = np.arange(len(boxes)) < len(proposed)
        anchors = boxes.copy()
        if overlaps.size and not trusted:
            met = np.flatnonzero(overlaps.max(axis=1) > SAME_IOU)
            anchors[met] = (anchors[met] + known[overlaps[met].argmax(axis=1)]) / 2
        sight = self._settled(picture, anchors, detected & trusted)

        rank = np.where(detected & trusted, 1e3, sight.logit)
        distinct = suppress(np.where((detected & trusted)[:, None], boxes, sight.boxes), rank, SAME_IOU, len(boxes))
        kept = np.union1d(distinct[rank[distinct] > HOPELESS_LOGIT], np.flatnonzero(detected & trusted))
        best = suppress(sight.boxes[kept], sight.logit[kept], SAME_IOU, MOST_CARRIED)
        self.people, self._motion = sight.boxes[kept[best][sight.logit[kept[best]] > CARRY_LOGIT]], scene.motion

        lowest = proposed.score.min() if len(proposed) else 0.0
        score = np.r_[proposed.score, np.full(len(missed), lowest)]
        found = Detections.of(scene, np.where(detected[:, None], boxes, sight.boxes), score)
        return found.with_cues(detected=detected.astype(float), **sight.cues())[kept]

    def _known(self, scene: Scene) -> Array:
        known = around(scene.follow_camera(centres(self.people), self._motion), self.people[:, 2:])
        return known[(area(clip(known, scene.view.size)) > 0.2 * area(known)) & (known[:, 3] > MIN_CARRIED_PX)]

    def _settled(self, picture: Pyramid, anchors: Array, fixed: Array) -> Sight:
        """Looks again where the first look found somebody well off its centre."""
        sight = self._look.at(picture, anchors)
        shift = np.abs(centres(sight.boxes) - centres(anchors)).sum(axis=1) + np.abs(sight.boxes - anchors)[:, 3]
        again = np.flatnonzero((shift > 0.16 * anchors[:, 3]) & (sight.logit > CARRY_LOGIT - 1) & ~fixed)
        if len(again):
            for column, better in zip(
                vars(sight).values(), vars(self._look.at(picture, sight.boxes[again])).values(), strict=True
            ):
                column[again] = better
        return sight
