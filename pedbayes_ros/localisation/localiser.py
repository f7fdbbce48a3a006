"""The second stage: refines each candidate's head and feet rows."""

from pedbayes_ros.background.mixture import foreground_shares
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Status
from pedbayes_ros.core.stage import Stage


class Localiser(Stage):
    """Each recipe refines in its own way."""

    def reset(self) -> None:
        self._previous: Detections | None = None
        self._grey: Array | None = None

    def update(self, frame: Frame, candidates: Detections, foreground: Array | None = None) -> Detections:
        scene = candidates.scene
        self.enter(scene)
        if scene.status == Status.BLIND and not len(candidates):
            return candidates  # the next frame is linked to the last that showed something
        localised = self._refined(candidates, frame.grey) if len(candidates) else candidates
        localised = localised.replace(truncated=cut_by_border(localised.boxes, scene.view.size).any(axis=1))
        self._previous, self._grey = localised, frame.grey
        if foreground is None:
            return localised
        return localised.with_cues(foreground=foreground_shares(foreground, localised.boxes, scene.view.size[0]))

    def _refined(self, candidates: Detections, grey: Array) -> Detections:
        raise NotImplementedError
