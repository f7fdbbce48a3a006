"""What is kept of one person."""

from dataclasses import dataclass, field

import numpy as np

from pedbayes_ros.appearance.colour import Clothes
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.ism.instance import InstanceModel

ASPECT_MEMORY_S = 0.15


@dataclass(eq=False)
class Track:
    state: Array  # of `motion`
    aspect: float
    clothes: Clothes
    born_s: float
    seen_s: float  # by the detector or by the instance model
    detected_s: float
    id: int = 0  # 0 until it is published
    score: float = 0.0
    probability: float = 0.0
    belief: float = 0.0  # a fading mean of the probability
    support: float = 0.0  # the sum of its sightings' log odds
    row_sigma_px: Array = field(default_factory=lambda: np.zeros(2))
    stands: float = 1.0  # as in `Cues`
    is_leaving: bool = False  # when last detected, they were on their way out of the picture
    shape: InstanceModel = field(default_factory=InstanceModel)
    learnt_s: float = -np.inf  # when `shape` last learnt
    resemblance: dict[int, list[float]] = field(default_factory=dict)  # of its shape to lost ids' models, as log ratios
    place: Array | None = None  # a Kalman state in metres

    def reshape(self, box: Array, elapsed_s: float) -> None:
        self.aspect += (1 - np.exp(-elapsed_s / ASPECT_MEMORY_S)) * (box[2] / box[3] - self.aspect)
