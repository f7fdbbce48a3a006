"""What the edges observe of each candidate."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, intersection, iou, rows_of
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.detection.upright.look import Sight
from pedbayes_ros.scene.ground import height_misfit

MEMORY_S = 0.4
MAX_AGE_S = 2.0


def paper_features(localised: Detections) -> dict[str, Array]:
    left, top, width, height = localised.boxes.T
    return localised.cues | {
        "score": localised.score,
        "left": left,
        "top": top,
        "right": left + width,
        "bottom": top + height,
    }


def frame_features(localised: Detections) -> dict[str, Array]:
    """What this frame alone shows."""
    boxes, cues = localised.boxes, localised.cues
    strength = cues["look"] + cues["confidence"]
    rivals = (strength > strength[:, None]) & (cues["look"] > 0)
    nearer = rows_of(boxes)[:, 1] > rows_of(boxes)[:, 1:]
    return cues | {
        "height_px": boxes[:, 3] / localised.scene.view.scale,  # a shrunk image is sharper than a small one
        "misfit": height_misfit(boxes, localised.scene),
        "agreement": np.diagonal(iou(boxes, Sight.from_cues(cues).boxes)),
        "covered": (intersection(boxes, boxes) * (rivals & nearer)).max(axis=1) / area(boxes),
        "duplicate": (iou(boxes, boxes) * rivals).max(axis=1),
    }


class History:
    """Fading means of what earlier frames showed of each chain.

    A mean, unlike a sum, does not grow by seeing the same lamp post again: no evidence is counted twice.
    """

    CUES = ("look", "confidence")

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._chains: dict[int, Array] = {}  # the means, the weight behind them, the age
        self._time_s = 0.0

    def update(self, localised: Detections) -> dict[str, Array]:
        elapsed_s, self._time_s = localised.scene.time_s - self._time_s, localised.scene.time_s
        now = np.column_stack([localised.cues[name] for name in self.CUES])
        fresh = np.column_stack([now, np.zeros((len(now), 2))])
        past = np.array(
            [self._chains.get(chain, new) for chain, new in zip(localised.chain.tolist(), fresh, strict=True)]
        )
        means, weight = past[:, :-2], past[:, -2:-1] * np.exp(-elapsed_s / MEMORY_S)
        age_s = np.minimum(past[:, -1] + elapsed_s * (past[:, -2] > 0), MAX_AGE_S)
        state = np.column_stack([(means * weight + now) / (weight + 1), weight + 1, age_s])
        self._chains = dict(zip(localised.chain.tolist(), state, strict=True))
        return {f"past_{name}": column for name, column in zip(self.CUES, means.T, strict=True)} | {"age_s": age_s}
