"""The default detector: HOG and the second look for upright people, and the near network for everybody else."""

import numpy as np
from scipy.special import logit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, clip, intersection, iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.detection.near.network import LEAST_SCORE, NearNetwork, Opinions
from pedbayes_ros.detection.proposer import Proposer
from pedbayes_ros.detection.upright.guided import GuidedHog
from pedbayes_ros.detection.upright.second_look import SecondLook

# The near network's score is an expected overlap, and no probability. These turn its logit into log odds.
EVEN_SCORE, SLOPE = 0.46, 3.0
CANDIDATE_SCORE = 0.25
SAME_IOU = 0.5
# The near network's box gives way if upright people fill this share of it: when it takes it for one of them, and else.
EXPLAINED_WHOLE, EXPLAINED_PART = 0.25, 0.5
LEAST_WHOLE_SHARE = 0.3  # of the picture's mean side. Smaller people who stand are left to the second look


class HogAndNear(Proposer):
    def __init__(self, hog: GuidedHog, second_look: SecondLook, near: NearNetwork, min_height_px: float) -> None:
        self._hog, self._second_look, self._near, self._min_height_px = hog, second_look, near, min_height_px

    def reset(self) -> None:
        self._hog.reset()
        self._second_look.reset()

    def update(self, frame: Frame, scene: Scene, outside: Array | None) -> Detections:
        cells = self._near.cells(frame.pyramid)
        near = cells.one_a_person()
        near = near[(near.score > CANDIDATE_SCORE) & (near.boxes[:, 2:].max(axis=1) >= self._min_height_px)]
        proposed = Detections.of(scene, *self._hog.update(frame.image, scene, self._second_look.people))
        upright = self._second_look.update(frame.pyramid, proposed, hints=near.boxes[near.is_whole])
        return _one_a_person(_with_opinions(upright, cells), _as_candidates(near, scene))


def _with_opinions(upright: Detections, cells: Opinions) -> Detections:
    """With what the best cell says that agrees on the box. Where none does, the near network sees nobody."""
    support = (iou(_visible(upright), cells.boxes) > SAME_IOU) * cells.score
    upright.cues.near[:] = logit(support.max(axis=1, initial=LEAST_SCORE))
    for i in np.flatnonzero((support > CANDIDATE_SCORE).any(axis=1)):
        best = support[i].argmax()
        upright.cues.head[i], upright.cues.on_ground[i] = cells.head[best], cells.on_ground[best]
    return upright


def _as_candidates(near: Opinions, scene: Scene) -> Detections:
    belief = SLOPE * (logit(near.score.clip(0, 0.999)) - logit(EVEN_SCORE))
    return Detections.of(scene, near.boxes, near.score).with_cues(
        belief=belief, head=near.head, on_ground=near.on_ground
    )


def _one_a_person(upright: Detections, near: Detections) -> Detections:
    """Where both have a box on one person, the second look's is the finer, if it knows them to be upright."""
    visible, is_recognised = _visible(upright), upright.cues.look > 0
    explained = intersection(visible[is_recognised], near.boxes).sum(axis=0) / area(near.boxes)
    is_whole = np.minimum(near.cues.head, near.cues.on_ground) > 0.5
    is_small = near.boxes[:, 3] < LEAST_WHOLE_SHARE * np.sqrt(np.prod(near.scene.view.size))
    is_same = iou(visible, near.boxes) > SAME_IOU

    gives_way = explained > np.where(is_whole, EXPLAINED_WHOLE, EXPLAINED_PART)
    gives_way |= is_whole & is_small
    gives_way |= is_same.any(axis=0) & (near.cues.belief < 0)
    is_replaced = (is_same & ~gives_way).any(axis=1)
    return upright[~is_replaced].followed_by(near[~gives_way])


def _visible(upright: Detections) -> Array:
    return clip(upright.cues.look_box, upright.scene.view.size)
