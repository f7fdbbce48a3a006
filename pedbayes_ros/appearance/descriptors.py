"""The two kinds of features on which the instance ISM runs. Each comes with its codebook."""

from functools import cache
from typing import Protocol

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.detection.convolution import convolutions
from pedbayes_ros.ism.codebook import Codebook, Matches
from pedbayes_ros.ism.features import BODY_PX, BODY_REACH_PX, REGION_SIZE, Features, Region
from pedbayes_ros.ism.general import THINNING, GeneralModel
from pedbayes_ros.ism.instance import BODY, SHARP_KERNEL, InstanceView, under
from pedbayes_ros.ism.occurrences import places

GREY_RADIUS = 20.0  # of the printed form's signature
OFF_BODY_WEIGHT = 0.05

LAYERS, CELL_PX = 7, 8  # of the person network, and their stride
ROWS, COLUMNS = 14, 4  # of cells. The rows span the body's height
MEAN_GREY, GREY_SIGMA = 115, 60  # the same for all, since how dark a coat is tells people apart


class Descriptor(Protocol):
    name: str  # of its curves in a model
    kernel: tuple[float, ...]

    def matches(self, picture: Pyramid, box: Array, widening: int = 1) -> Matches:
        """About the centre of `box`, as if it were `BODY_PX` tall."""

    def view(self, matches: Matches) -> InstanceView:
        """Those that lie on the person."""


class ShapeContexts:
    """As printed: interest points, on the general model's codebook. A model of the paper's recipe runs these."""

    name = "printed"
    kernel: tuple[float, ...] = SHARP_KERNEL

    def __init__(self, ism: Part) -> None:
        self._general = GeneralModel(ism, thinning=THINNING)

    def matches(self, picture: Pyramid, box: Array, widening: int = 1) -> Matches:
        region = Region.around(box, (REGION_SIZE[0] + (widening - 1) * BODY_REACH_PX, REGION_SIZE[1]))
        grey = cv2.cvtColor(region.cut(picture), cv2.COLOR_BGR2GRAY)
        found = self._general.match(grey, reach_px=widening * BODY_REACH_PX)
        about_the_body = found.points - (*region.body[:2], 0, 0)
        return found.replace(points=about_the_body, signatures=found.points[:, -1:] / GREY_RADIUS)

    def view(self, matches: Matches) -> InstanceView:
        """The features that voted for the body in the general model, weighted by its segmentation (Eq. 10-11)."""
        body = Region(0, 0, 1).body
        in_region = matches.replace(points=matches.points + np.array([*body[:2], 0, 0]))
        hypothesis = self._general.hypothesis(in_region, body)
        found, voters = self._general.segment(hypothesis, in_region, 2, REGION_SIZE), np.unique(hypothesis.feature)
        figure = np.zeros(np.floor_divide(REGION_SIZE[::-1], 2))
        figure[found.window] = found.figure > 0
        columns, rows = (in_region.points[voters, :2] / 2).astype(int).T
        return InstanceView.of(matches[voters], figure[rows, columns] + OFF_BODY_WEIGHT)


class NetworkCells:
    """A grid of the person network's early maps, projected to what tells people apart."""

    name = "learnt"
    kernel: tuple[float, ...] = (0.5, 0.3, 0.5)  # wide, since people turn

    def __init__(self, part: Part, silhouette: Array) -> None:
        self._part, self._silhouette = part, silhouette
        self._layers = convolutions(part.part("stem"), len(part[f"stem/bias{LAYERS - 1}"]))

    def features(self, picture: Pyramid, box: Array, widening: int = 1) -> Features:
        """One for every other row of cells, of the maps about it. A cell of context lies around the grid."""
        columns, (x, y) = widening * COLUMNS, box[:2] + box[2:] / 2
        crop = picture.crop(x, y, ROWS * CELL_PX / box[3], ((columns + 2) * CELL_PX, (ROWS + 2) * CELL_PX))
        maps = self._layers.run(crop, MEAN_GREY, GREY_SIGMA)[0][1:-1, 1:-1]
        pooled = _smoothing(ROWS, 2) @ np.matmul(_smoothing(columns), maps).reshape(ROWS, -1)
        return Features(_grid(columns), pooled.reshape(-1, maps.shape[2]))

    def matches(self, picture: Pyramid, box: Array, widening: int = 1) -> Matches:
        codebook = Codebook(self._part["mean"], self._part["projection"], self._part["codebook"])
        found = codebook.match(self.features(picture, box, widening), least_similarity=0)
        return found.replace(signatures=found.signatures / 2**0.5)  # so that a vote is weighted by their cosine

    def view(self, matches: Matches) -> InstanceView:
        return InstanceView.of(matches, under(self._silhouette, places(matches.points, BODY)))


@cache
def _smoothing(count: int, step: int = 1) -> Array:
    """A matrix that takes Gaussian means over cells, one for each `step` of them."""
    weights = np.exp(-(np.subtract.outer(np.arange(0, count, step) + (step - 1) / 2, np.arange(count)) ** 2) / 2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@cache
def _grid(columns: int) -> Array:
    x, y = np.meshgrid(np.arange(columns) - (columns - 1) / 2, np.arange(1, ROWS, 2) - ROWS / 2)
    return np.column_stack([x.ravel(), y.ravel(), np.ones(x.size), np.zeros(x.size)]) * BODY_PX / ROWS
