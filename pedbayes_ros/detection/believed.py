"""The candidates of a detector that is not ours, or of the ISM. Its scores are believed."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import clip, cut_by_border, iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.detection.proposer import Proposer
from pedbayes_ros.detection.score_scale import ScoreScale
from pedbayes_ros.detection.upright.look import Look

UPRIGHT_ASPECT = 1.8  # the least height over width of somebody who stands or walks
SAME_IOU = 0.65  # with less, the second look has found a part of somebody who does not stand
JUDGED_BOXES, LEAST_RECOGNISED = 40, 0.25  # of the sure boxes on people who stand. Most are, if they are in place
OFF_THE_PEOPLE = (
    "the second look sees nobody in most of the detector's sure boxes: if they are in the network's own pixels, set "
    "external_width, external_height and external_fit"
)
RANKED = "the detector's scores are not from 0 to 1, so they count by their rank: let it send its weak boxes too"


class Source:
    """A detector that gives boxes and scores, and no more."""

    notes: Sequence[str] = ()
    problem = ""

    def boxes(self, frame: Frame, outside: Array | None) -> tuple[Array, Array]:
        """In the frame's pixels, with their scores."""
        raise NotImplementedError


class Believed(Proposer):
    """The second look knows upright people only. So where the detector sees somebody and it does not, it abstains."""

    def __init__(self, source: Source, look: Look) -> None:
        self._source, self._look, self._scale = source, look, ScoreScale()
        self._were_recognised: deque[bool] = deque(maxlen=JUDGED_BOXES)

    @property
    def notes(self) -> Sequence[str]:  # type: ignore[override]
        return [*self._source.notes, RANKED] if self._scale.is_ranked else self._source.notes

    def update(self, frame: Frame, scene: Scene, outside: Array | None) -> Detections:
        boxes, scores = self._source.boxes(frame, outside)
        candidates = _with_posture(Detections.of(scene, boxes, scores))
        candidates = candidates.with_cues(belief=self._scale.log_odds(scores))
        is_recognised = self._look_at(frame, candidates)

        is_sure = candidates.cues.is_whole & (candidates.cues.belief > 0)
        self._were_recognised.extend(is_recognised[is_sure].tolist())
        is_off = self._were_recognised.count(False) > (1 - LEAST_RECOGNISED) * JUDGED_BOXES
        self.problem = self._source.problem or (OFF_THE_PEOPLE if is_off else "")
        return candidates

    def _look_at(self, frame: Frame, candidates: Detections) -> Array:
        """Writes the look's opinion into the cues of those that it can judge. Gives those that it recognises."""
        boxes, cues, size = candidates.boxes, candidates.cues, candidates.scene.view.size
        is_cut = cut_by_border(boxes, size)[:, 1::2].any(axis=1)
        may_stand = np.flatnonzero(_is_slim(boxes) | is_cut)
        sight = self._look.at(frame.pyramid, boxes[may_stand])
        overlaps = np.diagonal(iou(clip(sight.boxes, size), clip(boxes[may_stand], size)))
        is_recognised = np.zeros(len(boxes), bool)
        is_recognised[may_stand] = (sight.logit > 0) & (overlaps > SAME_IOU)

        is_weak_and_whole = cues.is_whole & (cues.belief < 0)
        is_judged = (is_recognised | is_weak_and_whole)[may_stand]
        sight[is_judged].write(cues, may_stand[is_judged])
        return is_recognised


def _with_posture(candidates: Detections) -> Detections:
    """As far as a box's shape and the border tell."""
    _, top_is_cut, _, bottom_is_cut = cut_by_border(candidates.boxes, candidates.scene.view.size).T
    head, on_ground = _is_slim(candidates.boxes) & ~top_is_cut, ~bottom_is_cut
    return candidates.with_cues(head=head.astype(float), on_ground=on_ground.astype(float))


def _is_slim(boxes: Array) -> Array:
    return boxes[:, 3] > UPRIGHT_ASPECT * boxes[:, 2]
