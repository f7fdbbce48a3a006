"""The general Implicit Shape Model as a detector."""

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model import Part
from pedbayes_ros.detection.believed import Source
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.ism.general import GeneralModel

TYPICAL_SAVING = 0.18  # what MDL saves on a faint person
MOST_PROBABILITY = 0.5  # it also saves much on clutter, so the second look must judge each box


class IsmDetector(Source):
    def __init__(self, part: Part, settings: DetectorSettings) -> None:
        self._general, self._settings = GeneralModel(part), settings

    def boxes(self, frame: Frame, outside: Array | None) -> tuple[Array, Array]:
        boxes, savings = self._general.detect(frame.grey, self._settings.min_height_px)
        return boxes, MOST_PROBABILITY * savings / (savings + TYPICAL_SAVING)
