"""The sources of candidates. Each is shown the person network's people, in every frame or now and then."""

from collections.abc import Sequence

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import SAME_IOU, clip, iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.detection import hog
from pedbayes_ros.detection.score_scale import ScoreScale
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.detection.stance import from_bare_boxes

CHECK_PERIOD_S = 0.5


class Proposer:
    """The default: the network's own people."""

    period_s = 0.0  # between two runs of the network
    notes: Sequence[str] = ()  # what the user should know of how it runs
    is_lost = False  # another detector has given boxes, and none can be used

    def update(self, frame: Frame, scene: Scene, people: Detections, outside: Array | None) -> Detections:
        """`outside` holds the `external` detector's rows: a box in the camera's pixels, and a score."""
        return people


class PrintedHog(Proposer):
    period_s = CHECK_PERIOD_S

    def __init__(self, weights: Array, settings: DetectorSettings) -> None:
        self._weights, self._settings = weights, settings

    def update(self, frame: Frame, scene: Scene, people: Detections, outside: Array | None) -> Detections:
        boxes, scores = hog.detect(frame.image, self._weights, self._settings.min_height_px)
        return Detections.of(scene, boxes, scores).with_cues(hog=scores)


class HogAndNetwork(PrintedHog):
    """HOG's boxes, each with the network's score on it; and the network's, for those whom HOG misses."""

    period_s = 0.0

    def update(self, frame: Frame, scene: Scene, people: Detections, outside: Array | None) -> Detections:
        found = from_bare_boxes(super().update(frame, scene, people, outside))
        return found.with_cues(network=_scores_on(found, people)).followed_by(people)


class Believed(Proposer):
    """A detector that gives boxes and scores, and no more. Its scores are believed."""

    period_s = CHECK_PERIOD_S

    def __init__(self) -> None:
        self._scale = ScoreScale()

    def boxes(self, frame: Frame, outside: Array | None) -> tuple[Array, Array]:
        """In the frame's pixels, with their scores."""
        raise NotImplementedError

    def update(self, frame: Frame, scene: Scene, people: Detections, outside: Array | None) -> Detections:
        found = from_bare_boxes(Detections.of(scene, *self.boxes(frame, outside)))
        beliefs = self._scale.log_odds(found.score, is_on_somebody=_scores_on(found, people[people.is_sure]) > 0)
        self.notes = list(dict.fromkeys([*self.notes, *self._scale.notes]))
        return found.with_cues(belief=beliefs)


def _scores_on(found: Detections, people: Detections) -> Array:
    """The network's score on each; 0 where it sees nobody."""
    size = found.scene.view.size
    is_same = iou(clip(found.boxes, size), clip(people.boxes, size)) > SAME_IOU
    return np.max(is_same * people.score, axis=1, initial=0)
