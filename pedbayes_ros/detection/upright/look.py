"""The second look: a small convolutional network that rescores a candidate and finds its body's outline."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros import _conv
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import centres
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.pyramid import Pyramid

CROP_SIZE = (40, 80)
CROP_BODY_PX = 58
STRIDES = (2, 2, 1, 2, 1, 2)
TYPICAL_ASPECT = 0.4
# The network's outputs. Offsets and scatter are in units of a tenth of the candidate's height.
LOGIT, COLUMN, HEAD, FEET, LOG_WIDTH, HEAD_LOG_SIGMA, FEET_LOG_SIGMA, VISIBLE = range(8)
UNIT = 0.1
CUES = ("look", "look_left", "look_top", "look_width", "look_height", "look_head", "look_feet", "visible")


@dataclass(frozen=True, eq=False)
class Sight:
    logit: Array
    boxes: Array
    row_sigma: Array  # (N, 2) head and feet, as shares of the height
    visible: Array  # the share of the body that is in view

    def cues(self) -> dict[str, Array]:
        return dict(zip(CUES, np.column_stack(list(vars(self).values())).T, strict=True))

    @classmethod
    def from_cues(cls, cues: dict[str, Array]) -> "Sight":
        table = np.column_stack([cues[name] for name in CUES])
        return cls(table[:, 0], table[:, 1:5], table[:, 5:7], table[:, 7])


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
        self._kernels = [part[f"kernel{i}"].astype(np.float32) for i in range(len(STRIDES))]
        self._biases = [part[f"bias{i}"].astype(np.float32) for i in range(len(STRIDES))]
        self._dense = part["dense"].astype(np.float32), part["dense_bias"].astype(np.float32)
        self._output = part["output"].astype(np.float32), part["output_bias"].astype(np.float32)

    def embed(self, pictures: Array) -> Array:
        maps = _conv.forward(standardise(pictures), self._kernels, self._biases, STRIDES)
        return np.maximum(maps.reshape(len(maps), len(self._dense[0])) @ self._dense[0] + self._dense[1], 0)

    def at(self, picture: Pyramid, boxes: Array) -> Sight:
        out = (self.embed(crops(picture, boxes)) @ self._output[0] + self._output[1]).astype(float)
        offsets = out[:, [COLUMN, HEAD, FEET]].clip(-3.5, 3.5) * UNIT * boxes[:, 3:]
        top, height = boxes[:, 1] + offsets[:, 1], boxes[:, 3] + offsets[:, 2] - offsets[:, 1]
        width = TYPICAL_ASPECT * height * np.exp(UNIT * out[:, LOG_WIDTH].clip(-7, 7))
        refined = np.column_stack([centres(boxes)[:, 0] + offsets[:, 0] - width / 2, top, width, height])
        sigma = UNIT * np.exp(out[:, [HEAD_LOG_SIGMA, FEET_LOG_SIGMA]].clip(-3, 2))
        return Sight(out[:, LOGIT], refined, sigma, out[:, VISIBLE].clip(0, 1))
