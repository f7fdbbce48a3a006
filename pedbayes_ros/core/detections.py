"""What the stages hand to each other: one frame's detections, a column an attribute."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pedbayes_ros.core.arrays import AXES, Array
from pedbayes_ros.core.boxes import cut_by_border
from pedbayes_ros.core.cues import Cues
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.core.table import Table, column

SURE_SCORE, SURE_STANCE = 0.6, 0.8  # of the person network


@dataclass(frozen=True, eq=False)
class Detections(Table):
    """Pixels are the upright frame's, and metres are in its optical axes; `scene` leads back to the camera's."""

    SHARED = ("scene", "evidence")

    scene: Scene
    boxes: Array  # (N, 4) left, top, width, height
    score: Array  # the detector's own
    cues: Cues
    evidence: dict[str, Array]  # each edge's log likelihood ratio
    row_sigma_px: Array = column(2)  # head, feet
    truncated: Array = column(fill=False)  # whether the border cuts the person
    chain: Array = column(fill=np.int64(0))  # a number that lasts while flow links it from frame to frame; 0 for none
    probability: Array = column()
    position: Array = column(AXES, fill=np.nan)
    position_covariance: Array = column(AXES, AXES)
    id: Array = column(fill=np.uint64(0))  # 0 for none
    seconds_since_seen: Array = column()
    velocity: Array = column(AXES, fill=np.nan)
    velocity_covariance: Array = column(AXES, AXES)

    @classmethod
    def of(cls, scene: Scene, boxes: Any = (), score: Any = ()) -> "Detections":
        """Boxes with their scores, of which nothing else is known yet."""
        boxes, score = np.array(boxes, float).reshape(-1, 4), np.array(score, float)
        return cls.blank(
            len(boxes), scene=scene, boxes=boxes, score=score, cues=Cues.unmeasured(len(boxes)), evidence={}
        )

    def __getitem__(self, rows: Any) -> "Detections":
        return super().__getitem__(rows).replace(evidence={name: own[rows] for name, own in self.evidence.items()})

    def with_cues(self, **cues: Array) -> "Detections":
        return self.replace(cues=self.cues.replace(**cues))

    def followed_by(self, other: "Detections") -> "Detections":
        """The rows of both, without their evidence."""
        return super().followed_by(other).replace(evidence={})

    @property
    def is_likely(self) -> Array:
        """By their detector's word alone."""
        return (self.cues.network > 0.5) | (self.cues.belief > 0) | (np.isnan(self.cues.network) & (self.cues.hog > 0))

    @property
    def is_sure(self) -> Array:
        """By the person network's word alone."""
        return self.cues.network > SURE_SCORE

    @property
    def surely_stands(self) -> Array:
        """Upright, whole, and on the ground."""
        is_cut = cut_by_border(self.boxes, self.scene.view.size).any(axis=1)
        return self.is_sure & (np.minimum(self.cues.upright, self.cues.on_ground) > SURE_STANCE) & ~is_cut

    @property
    def threshold(self) -> Array:
        """That of the MAP decision (Klinger et al., Eq. 2), unless the validator has stated another."""
        return np.where(np.isnan(self.cues.threshold), 0.5, self.cues.threshold)

    @property
    def is_accepted(self) -> Array:
        return self.probability > self.threshold

    def accepted(self) -> "Detections":
        return self[self.is_accepted]
