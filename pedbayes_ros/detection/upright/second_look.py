"""Applies the second look to HOG's proposals, and to the people of the frame before, whom it carries forward."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import iou, suppress
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.detection.upright.carry import Carry
from pedbayes_ros.detection.upright.look import Look, Sight

CARRY_LOG_ODDS, HOPELESS_LOG_ODDS = -1.0, -4.0
SAME_IOU = 0.5
NEW_IOU = 0.25  # a hint with more is a rough box on somebody who has one already
MOST_CARRIED = 100
DISMISSED_S, DISMISSED_IOU = 0.25, 0.6


class SecondLook:
    def __init__(self, look: Look) -> None:
        self._look, self._carry = look, Carry()
        self.reset()

    @property
    def people(self) -> Array:
        return self._carry.people

    def reset(self) -> None:
        self._carry.reset()
        self._dismissed: list[tuple[Scene, Array]] = []  # the proposals that were hopeless, in each recent frame

    def update(self, picture: Pyramid, proposed: Detections, hints: Array) -> Detections:
        """One candidate for each person that the look may see. It also tries the boxes `hints`, as if carried."""
        scene = proposed.scene
        proposed = proposed[~self._was_dismissed(proposed.boxes, scene)]
        sight = self._look.settled(picture, _anchors(proposed.boxes, self._carry.expected(scene), hints))
        is_hopeless = sight.logit[: len(proposed)] < HOPELESS_LOG_ODDS
        self._dismissed.append((scene, proposed.boxes[is_hopeless]))

        best_first = suppress(sight.boxes, sight.logit, SAME_IOU, len(sight.boxes))
        log_odds = sight.logit[best_first]
        likely, possible = best_first[log_odds > CARRY_LOG_ODDS], best_first[log_odds > HOPELESS_LOG_ODDS]
        self._carry.remember(sight.boxes[likely[:MOST_CARRIED]], scene)
        return _as_candidates(proposed, sight)[np.sort(possible)]

    def _was_dismissed(self, boxes: Array, scene: Scene) -> Array:
        """HOG proposes the same clutter frame after frame."""
        self._dismissed = [(then, old) for then, old in self._dismissed if scene.time_s - then.time_s < DISMISSED_S]
        if not self._dismissed:
            return np.zeros(len(boxes), bool)
        return (iou(boxes, np.concatenate([old for _, old in self._dismissed])) > DISMISSED_IOU).any(axis=1)


def _anchors(proposed: Array, known: Array, hints: Array) -> Array:
    """Where to look: at each proposal, drawn halfway to the known person on it; then at whoever has no proposal."""
    overlaps, anchors = iou(proposed, known), proposed.copy()
    for i in np.flatnonzero((overlaps > SAME_IOU).any(axis=1)):
        anchors[i] = (anchors[i] + known[overlaps[i].argmax()]) / 2
    anchors = np.vstack([anchors, _apart(known, proposed, SAME_IOU)])
    return np.vstack([anchors, _apart(hints, anchors, NEW_IOU)])


def _as_candidates(proposed: Detections, sight: Sight) -> Detections:
    """A row for each anchor. Those that HOG has not proposed get its lowest score."""
    carried = sight.boxes[len(proposed) :]
    lowest_score = proposed.score.min() if len(proposed) else 0.0
    found = proposed.followed_by(Detections.of(proposed.scene, carried, np.full(len(carried), lowest_score)))
    found.cues.is_carried[:] = np.arange(len(found)) >= len(proposed)
    sight.write(found.cues, slice(None))
    return found


def _apart(boxes: Array, others: Array, most_iou: float) -> Array:
    """Those of `boxes` that are on none of `others`."""
    return boxes[~(iou(boxes, others) > most_iou).any(axis=1)]
