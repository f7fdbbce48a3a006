"""The general Implicit Shape Model as a detector."""

import numpy as np
from scipy.special import expit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model import Model
from pedbayes_ros.detection.proposers import Believed
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.ism.general import GeneralModel


class IsmDetector(Believed):
    """The log odds of a person are linear in the log of what MDL saves on them."""

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__()
        self._general, self._line = GeneralModel(model.part("ism")), model.part("behind_ism")["line"]
        self._settings = settings

    def boxes(self, frame: Frame, outside: Array | None) -> tuple[Array, Array]:
        boxes, savings = self._general.detect(frame.grey, self._settings.min_height_px)
        return boxes, expit(np.polyval(self._line, np.log(savings)))
