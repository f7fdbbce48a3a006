"""What the edges observe of each candidate. NaN stands where there is nothing that an edge could judge."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, intersection, iou, rows_of
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.stage import Stage
from pedbayes_ros.scene.ground import height_misfit
from pedbayes_ros.validation.history import History

CARRIED_SCORE = -9.0  # below any of HOG's
SMALL_PX = 80.0  # in the frame. Above this, size says nothing
LEAST_NEAR_SHARE = 0.12  # of the picture's mean side. The near network cannot see anybody smaller


class Features(Stage):
    def update(self, localised: Detections) -> dict[str, Array]:
        raise NotImplementedError

    def strength(self, localised: Detections) -> Array:
        """A rough order of the candidates, before the network has spoken."""
        return localised.score

    def reset(self) -> None:
        """Some keep no state."""


class PaperFeatures(Features):
    def update(self, localised: Detections) -> dict[str, Array]:
        left, top, width, height = localised.boxes.T
        rectangle = {"left": left, "top": top, "right": left + width, "bottom": top + height}
        return rectangle | {"score": localised.score, "foreground": localised.cues.foreground}


class DefaultFeatures(Features):
    """The forests have learnt from people who stand, so they are shown only the candidates that the look has judged."""

    def __init__(self) -> None:
        self._history = History()

    def reset(self) -> None:
        self._history.reset()

    def strength(self, localised: Detections) -> Array:
        return np.nan_to_num(localised.cues.look) + _confidence(localised)

    def update(self, localised: Detections) -> dict[str, Array]:
        boxes, cues, scene = localised.boxes, localised.cues, localised.scene
        self.enter(scene)
        confidence = _confidence(localised)
        height_share = boxes[:, 3] / np.sqrt(np.prod(scene.view.size))
        scores = np.column_stack([cues.look, confidence, cues.belief])
        scores[np.isnan(cues.look), 1] = np.nan
        past, age_s = self._history.update(localised.chain, scores, scene.time_s)
        upright = {
            "confidence": confidence,
            "look": cues.look,
            "agreement": np.diagonal(iou(boxes, cues.look_box)),
            "near": cues.near,
            "height_share": np.where(height_share > LEAST_NEAR_SHARE, height_share, np.nan),
            "misfit": height_misfit(boxes, scene),
            "height_px": np.where(boxes[:, 3] < SMALL_PX, boxes[:, 3], np.nan),
            "past_look": past[:, 0],
            "past_confidence": past[:, 1],
            "age_s": age_s,
            "foreground": cues.foreground,
        } | _overlaps(localised, self.strength(localised))
        features = {name: np.where(np.isnan(cues.look), np.nan, column) for name, column in upright.items()}
        return features | {"belief": cues.belief, "steady_belief": (cues.belief + past[:, 2]) / 2}


def _confidence(localised: Detections) -> Array:
    by_hog = np.where(localised.cues.is_carried == 1, CARRIED_SCORE, localised.score)
    return np.where(np.isnan(localised.cues.is_carried), localised.cues.belief, by_hog)


def _overlaps(localised: Detections, strength: Array) -> dict[str, Array]:
    """With candidates that are stronger, and likely a person."""
    boxes, cues = localised.boxes, localised.cues
    rivals = (strength > strength[:, None]) & (np.fmax(cues.look, cues.belief) > 0)
    nearer = rows_of(boxes)[:, 1] > rows_of(boxes)[:, 1:]
    return {
        "covered": (intersection(boxes, boxes) * (rivals & nearer)).max(axis=1) / area(boxes),
        "duplicate": (iou(boxes, boxes) * rivals).max(axis=1),
    }
