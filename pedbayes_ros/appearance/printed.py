"""Seemann et al.'s instance models, on the general model's codebook. A model of the paper's recipe runs these."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.ism.codebook import Matches
from pedbayes_ros.ism.features import BODY_PX, REGION_SIZE, Region
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.ism.instance import InstanceModel

BODY = Region(0, 0, 1, REGION_SIZE).body
SEARCH_SIZE, SEARCH_REACH_PX = (80, 120), 32
LEAST_SIMILARITY = 0.005


class PrintedInstance:
    def __init__(self, general: GeneralModel) -> None:
        self._general, self.model = general, InstanceModel()

    def learn(self, features: Matches, of_others: list[Matches]) -> None:
        self.model.learn(self._general, features, BODY)

    def scores(self, features: Matches) -> Array:
        return np.log([self.model.similarity(features, BODY) + LEAST_SIMILARITY])


class PrintedMatcher:
    name = "printed"

    def __init__(self, general: GeneralModel) -> None:
        self._general = general

    def describe(self, picture: Pyramid, box: Array, visible: Array) -> Matches:
        return self._general.match(_grey(Region.around(box), picture))

    def instance(self) -> PrintedInstance:
        return PrintedInstance(self._general)

    def find(self, instance: PrintedInstance, picture: Pyramid, box: Array) -> Array:
        region = Region.around(box, SEARCH_SIZE)
        matches = self._general.match(_grey(region, picture), reach_px=SEARCH_REACH_PX)
        x, y, height = instance.model.find(matches, region.body, region.size)
        return around(region.to_frame(np.array([[x, y]])), box[None, 2:] * height / BODY_PX)[0]


def _grey(region: Region, picture: Pyramid) -> Array:
    return cv2.cvtColor(region.cut(picture), cv2.COLOR_BGR2GRAY)
