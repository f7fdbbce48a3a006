"""The second look: a small convolutional network that rescores a candidate and finds its body's outline."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import centres
from pedbayes_ros.core.cues import Cues
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.detection.convolution import convolutions

CROP_SIZE = (40, 80)
CROP_BODY_PX = 58
STRIDES = (2, 2, 1, 2, 1, 2)
TYPICAL_ASPECT = 0.4
# The network's outputs. Offsets and scatter are in units of a tenth of the candidate's height.
LOGIT, COLUMN, HEAD, FEET, LOG_WIDTH, HEAD_LOG_SIGMA, FEET_LOG_SIGMA = range(7)
OUTPUTS = 7
UNIT = 0.1
OFF_CENTRE, WORTH_ANOTHER_LOOK = 0.16, -2.0  # as a share of the height; in log odds


@dataclass(frozen=True, eq=False)
class Sight:
    logit: Array
    boxes: Array
    row_sigma: Array  # (N, 2) head and feet, as shares of the height

    def __getitem__(self, rows: Array) -> "Sight":
        return Sight(self.logit[rows], self.boxes[rows], self.row_sigma[rows])

    def write(self, cues: Cues, rows: Array | slice) -> None:
        cues.look[rows], cues.look_box[rows], cues.look_row_sigma[rows] = self.logit, self.boxes, self.row_sigma


def crops(picture: Pyramid, boxes: Array) -> Array:
    found = np.empty((len(boxes), *CROP_SIZE[::-1], 3), np.uint8)
    for i, ((x, y), height) in enumerate(zip(centres(boxes).tolist(), boxes[:, 3].tolist(), strict=True)):
        found[i] = picture.crop(x, y, CROP_BODY_PX / height, CROP_SIZE)
    return found


def standardise(pictures: Array) -> Array:
    """Each crop with its brightness and contrast taken out."""
    values = pictures.reshape(len(pictures), 3 * CROP_SIZE[0] * CROP_SIZE[1]).astype(np.float32)
    sample = values[:, ::7]
    values -= sample.mean(axis=1, keepdims=True)
    values *= 1 / (sample.std(axis=1, keepdims=True) + 10)
    return values.reshape(pictures.shape)


class Look:
    def __init__(self, part: Part) -> None:
        self._layers = convolutions(part, np.array([(i, stride, True, -1) for i, stride in enumerate(STRIDES)]))
        self._dense = part["dense"].astype(np.float32), part["dense_bias"].astype(np.float32)
        self._output = part["output"].astype(np.float32), part["output_bias"].astype(np.float32)

    def embed(self, pictures: Array) -> Array:
        maps = self._layers.run(standardise(pictures))
        return np.maximum(maps.reshape(len(maps), len(self._dense[0])) @ self._dense[0] + self._dense[1], 0)

    def at(self, picture: Pyramid, boxes: Array) -> Sight:
        out = (self.embed(crops(picture, boxes)) @ self._output[0] + self._output[1]).astype(float)
        offsets = out[:, [COLUMN, HEAD, FEET]].clip(-3.5, 3.5) * UNIT * boxes[:, 3:]
        top, height = boxes[:, 1] + offsets[:, 1], boxes[:, 3] + offsets[:, 2] - offsets[:, 1]
        width = TYPICAL_ASPECT * height * np.exp(UNIT * out[:, LOG_WIDTH].clip(-7, 7))
        refined = np.column_stack([centres(boxes)[:, 0] + offsets[:, 0] - width / 2, top, width, height])
        sigma = UNIT * np.exp(out[:, [HEAD_LOG_SIGMA, FEET_LOG_SIGMA]].clip(-3, 2))
        return Sight(out[:, LOGIT], refined, sigma)

    def settled(self, picture: Pyramid, boxes: Array) -> Sight:
        """Looks again where the first look found somebody well off its centre."""
        sight = self.at(picture, boxes)
        shift_px = np.abs(centres(sight.boxes) - centres(boxes)).sum(axis=1) + np.abs(sight.boxes - boxes)[:, 3]
        again = (shift_px > OFF_CENTRE * boxes[:, 3]) & (sight.logit > WORTH_ANOTHER_LOOK)
        if again.any():
            better = self.at(picture, sight.boxes[again])
            sight.logit[again], sight.boxes[again] = better.logit, better.boxes
            sight.row_sigma[again] = better.row_sigma
        return sight
