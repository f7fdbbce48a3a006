"""The near network's opinions as candidates, and as cues on the second look's."""

import numpy as np
from scipy.special import logit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, iou, rows_of, with_rows
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.detection.near.network import LEAST_SCORE, Opinions

# The network's score is an expected overlap, and no probability. These turn its logit into log odds.
# A large person's score is spread over many cells, and small clutter is common, so the score of even odds falls with
# the box's size: the root of its share of the picture.
SIZES, EVEN_SCORES, SLOPE = (0.15, 0.5), (0.5, 0.35), 3.0
CANDIDATE_SCORE = 0.25
SAME_IOU = 0.5
BORDER_SHARE = 0.15  # of a box's height


def as_candidates(cells: Opinions, scene: Scene, min_side_px: float) -> Detections:
    people = cells.one_a_person()
    people = people[(people.score > CANDIDATE_SCORE) & (people.boxes[:, 2:].max(axis=1) >= min_side_px)]
    even_score = np.interp(np.sqrt(area(people.boxes) / np.prod(scene.view.size)), SIZES, EVEN_SCORES)
    belief = SLOPE * (logit(people.score.clip(0, 0.999)) - logit(even_score))
    candidates = Detections.of(scene, _out_to_the_border(people, scene.view.size[1]), people.score)
    return candidates.with_cues(belief=belief, head=people.head, on_ground=people.on_ground)


def _out_to_the_border(people: Opinions, picture_height_px: int) -> Array:
    """The network's boxes stop a little short. One that ends near the border, in no head or feet, is cut by it."""
    rows, borders = rows_of(people.boxes), np.array([0, picture_height_px])
    is_close = np.abs(rows - borders) < BORDER_SHARE * people.boxes[:, 3:]
    goes_on = np.column_stack([people.head, people.on_ground]) < 0.5
    return with_rows(people.boxes, np.where(is_close & goes_on, borders, rows))


def cues_on(boxes: Array, cells: Opinions) -> dict[str, Array]:
    """What the best cell says that agrees on each box. Where none does, the network sees nobody."""
    support = (iou(boxes, cells.boxes) > SAME_IOU) * cells.score
    head, on_ground = np.full((2, len(boxes)), np.nan)
    for i in np.flatnonzero((support > CANDIDATE_SCORE).any(axis=1)):
        best = support[i].argmax()
        head[i], on_ground[i] = cells.head[best], cells.on_ground[best]
    return {"near": logit(support.max(axis=1, initial=LEAST_SCORE)), "head": head, "on_ground": on_ground}
