"""What the stages hand to each other: one frame's detections, a column an attribute."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pedbayes_ros.core.arrays import Array, changed
from pedbayes_ros.core.boxes import cut_by_border
from pedbayes_ros.core.cues import Cues
from pedbayes_ros.core.scene import Scene

SURE_SCORE, SURE_STANCE = 0.6, 0.8  # of the person network


@dataclass(frozen=True, eq=False)
class Detections:
    """Pixels are the upright frame's, and metres are in its optical axes; `scene` leads back to the camera's."""

    scene: Scene
    boxes: Array  # (N, 4) left, top, width, height
    score: Array  # the detector's own
    row_sigma_px: Array  # (N, 2) head, feet
    truncated: Array  # whether the border cuts the person
    chain: Array  # a number that lasts while flow links the candidate from frame to frame; 0 for none
    probability: Array
    position: Array  # (N, 3), NaN for none
    position_covariance: Array  # (N, 3, 3)
    id: Array  # 0 for none
    seconds_since_seen: Array
    velocity: Array  # (N, 3), NaN for none
    velocity_covariance: Array  # (N, 3, 3)
    cues: Cues
    evidence: dict[str, Array]  # each edge's log likelihood ratio

    @classmethod
    def of(cls, scene: Scene, boxes: Any = (), score: Any = ()) -> "Detections":
        """Boxes with their scores, of which nothing else is known yet."""
        boxes = np.array(boxes, float).reshape(-1, 4)
        n = len(boxes)
        return cls(
            scene=scene,
            boxes=boxes,
            score=np.array(score, float).reshape(n),
            row_sigma_px=np.zeros((n, 2)),
            truncated=np.zeros(n, bool),
            chain=np.zeros(n, np.int64),
            probability=np.zeros(n),
            position=np.full((n, 3), np.nan),
            position_covariance=np.zeros((n, 3, 3)),
            id=np.zeros(n, np.uint64),
            seconds_since_seen=np.zeros(n),
            velocity=np.full((n, 3), np.nan),
            velocity_covariance=np.zeros((n, 3, 3)),
            cues=Cues.unmeasured(n),
            evidence={},
        )

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, rows: Array | slice) -> "Detections":
        """The rows that a mask, a slice or an array of indices picks."""
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = rows.nonzero()[0]  # once, and not for each column
        return self.replace(
            **{name: column[rows] for name, column in vars(self).items() if isinstance(column, np.ndarray)},
            cues=self.cues[rows],
            evidence={name: column[rows] for name, column in self.evidence.items()},
        )

    def replace(self, **columns: Any) -> "Detections":
        return changed(self, **columns)

    def with_cues(self, **cues: Array) -> "Detections":
        return self.replace(cues=changed(self.cues, **cues))

    def followed_by(self, other: "Detections") -> "Detections":
        """The rows of both, without their evidence."""
        names = [name for name, column in vars(self).items() if isinstance(column, np.ndarray)]
        columns = {name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in names}
        return self.replace(**columns, cues=self.cues.followed_by(other.cues), evidence={})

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
