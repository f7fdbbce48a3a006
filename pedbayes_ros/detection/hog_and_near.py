"""The default detector: HOG and the second look for upright people, and the near network for everybody else."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, clip, cut_by_border, intersection, iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.detection.near.candidates import SAME_IOU, as_candidates, cues_on
from pedbayes_ros.detection.near.network import NearNetwork
from pedbayes_ros.detection.proposer import Proposer
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.detection.upright.guided import GuidedHog
from pedbayes_ros.detection.upright.second_look import SecondLook

CUT_IOU = 0.72  # the look fits a whole, smaller body into a cut one, and so would put them too far away
EXPLAINED_SHARE = 0.35  # a near box that upright people fill this far is a rough box on them
LEAST_WHOLE_SHARE = 0.2  # of the picture's mean side. Smaller people who stand are left to the second look
REPLACED_IOU, PART_SHARE = 0.3, 0.7  # of an upright candidate, with a near box and within it


class HogAndNear(Proposer):
    def __init__(self, hog: GuidedHog, second_look: SecondLook, near: NearNetwork, settings: DetectorSettings) -> None:
        self._hog, self._second_look, self._near, self._settings = hog, second_look, near, settings

    def reset(self) -> None:
        self._hog.reset()
        self._second_look.reset()

    def update(self, frame: Frame, scene: Scene, outside: Array | None) -> Detections:
        cells = self._near.cells(frame.pyramid)
        near = as_candidates(cells, scene, self._settings.min_height_px)
        proposed = Detections.of(scene, *self._hog.update(frame.image, scene, self._second_look.people))
        upright = self._second_look.update(frame.pyramid, proposed, hints=near.boxes[near.cues.is_whole])
        return one_a_person(upright.with_cues(**cues_on(_visible(upright), cells)), near)


def one_a_person(upright: Detections, near: Detections) -> Detections:
    """Where both agree on somebody, the second look's finer box stays, and takes on the near network's belief.

    Where they disagree, people who are upright and whole are the second look's, and all others the near network's.
    """
    agreement = _agreement(upright, near)
    is_left = _is_left_to_the_look(near, upright)
    stands_for = _best_look_of(agreement | (_stand_ins(upright, near) & is_left), upright)
    belief = np.where(stands_for, near.cues.belief, 0).max(axis=1, initial=0)
    upright = upright.with_cues(belief=np.where(belief > 0, belief, np.nan))

    near = near[~agreement.any(axis=0) & ~is_left]
    believed = near[near.cues.belief > 0]
    return upright[~_is_replaced(upright, believed)].followed_by(near)


def _agreement(upright: Detections, near: Detections) -> Array:
    """For each pair, whether the upright candidate can stand for the near one."""
    is_cut = cut_by_border(near.boxes, near.scene.view.size)[:, 1::2].any(axis=1)
    overlaps = iou(_visible(upright), near.boxes)
    near_may_stand = near.cues.is_whole | (is_cut & (overlaps > CUT_IOU))
    both_stand = (upright.cues.look > 0)[:, None] & near_may_stand
    near_is_weak = near.cues.belief < 0
    return (overlaps > SAME_IOU) & (both_stand | near_is_weak)


def _stand_ins(upright: Detections, near: Detections) -> Array:
    """For each pair, whether that is the look's best box on the near one. It keeps whom that one gives up."""
    overlaps = iou(_visible(upright), near.boxes) * (upright.cues.look > 0)[:, None]
    return (overlaps > REPLACED_IOU) & (overlaps == overlaps.max(axis=0, initial=0))


def _best_look_of(pairs: Array, upright: Detections) -> Array:
    """A near box is one person, so it speaks for one candidate. The look also takes a couple for a giant's legs."""
    looks = np.where(pairs, upright.cues.look[:, None], -np.inf)
    return pairs & (looks == looks.max(axis=0, initial=-np.inf))


def _is_left_to_the_look(near: Detections, upright: Detections) -> Array:
    recognised = _visible(upright[upright.cues.look > 0])
    is_explained = intersection(recognised, near.boxes).sum(axis=0) > EXPLAINED_SHARE * area(near.boxes)
    is_small = near.boxes[:, 3] < LEAST_WHOLE_SHARE * np.sqrt(np.prod(near.scene.view.size))
    return np.where(near.cues.is_whole, is_explained | is_small, is_explained & (near.cues.belief < 0))


def _is_replaced(upright: Detections, believed: Detections) -> Array:
    """HOG also fires on somebody who sits, and on a sleeve. Only the near network's own belief keeps such a box."""
    visible = _visible(upright)
    is_inside = intersection(visible, believed.boxes) > PART_SHARE * area(visible)[:, None]
    is_on_somebody = ((iou(visible, believed.boxes) > REPLACED_IOU) | is_inside).any(axis=1)
    return is_on_somebody & np.isnan(upright.cues.belief)


def _visible(upright: Detections) -> Array:
    return clip(upright.cues.look_box, upright.scene.view.size)
