"""What the edges observe of each candidate. NaN stands where there is nothing that an edge could judge."""

import numpy as np
from scipy.special import logit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, clip, cut_by_border, intersection, iou, rows_of
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.stage import Stage
from pedbayes_ros.scene.ground import height_misfit
from pedbayes_ros.validation.history import History

SCORE_BOUNDS = (0.1, 0.99)
SMALL_PX = 80.0  # in the frame. Above this, size says nothing
# The network's score is an expected overlap, which is lower on somebody near. Street labels leave many of those out, so
# they cannot teach this. It rises between these roots of a box's share of the picture.
NEAR_LOG_RATIO, NEAR_SHARES = 3.0, (0.12, 0.4)


class Features(Stage):
    def update(self, localised: Detections) -> dict[str, Array]:
        raise NotImplementedError

    def reset(self) -> None:
        """Some keep no state."""


class PaperFeatures(Features):
    def update(self, localised: Detections) -> dict[str, Array]:
        left, top, width, height = localised.boxes.T
        rectangle = {"left": left, "top": top, "right": left + width, "bottom": top + height}
        return rectangle | {"score": localised.score, "foreground": localised.cues.foreground}


class DefaultFeatures(Features):
    def __init__(self) -> None:
        self._history = History()

    def reset(self) -> None:
        self._history.reset()

    def update(self, localised: Detections) -> dict[str, Array]:
        boxes, cues, scene = localised.boxes, localised.cues, localised.scene
        self.enter(scene)
        network = logit(cues.network.clip(*SCORE_BOUNDS))
        is_cut = cut_by_border(boxes, scene.view.size).any(axis=1)
        stands = (np.minimum(cues.upright, cues.on_ground) > 0.5) & ~is_cut
        side_px = boxes[:, 2:].max(axis=1)
        share = np.sqrt(area(clip(boxes, scene.view.size)) / np.prod(scene.view.size))
        own = {
            "network": network,
            "past": self._history.update(localised.chain, network, scene.time_s),
            "near": np.interp(share, NEAR_SHARES, (0, NEAR_LOG_RATIO)),
            "misfit": np.where(stands, height_misfit(boxes, scene), np.nan),
            "height_px": np.where(side_px < SMALL_PX, side_px, np.nan),
        }
        return vars(cues) | _overlaps(localised) | own


def _overlaps(localised: Detections) -> dict[str, Array]:
    """With candidates that are stronger, and likely a person."""
    boxes = localised.boxes
    rivals = (localised.score > localised.score[:, None]) & localised.is_likely
    nearer = rows_of(boxes)[:, 1] > rows_of(boxes)[:, 1:]
    return {
        "covered": (intersection(boxes, boxes) * (rivals & nearer)).max(axis=1) / area(boxes),
        "duplicate": (iou(boxes, boxes) * rivals).max(axis=1),
    }
