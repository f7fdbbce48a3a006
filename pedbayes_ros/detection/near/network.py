"""The near network: one look at the whole picture, at low resolution, for people in any posture, whole or not."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, clip, group, intersection
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.detection.convolution import convolutions
from pedbayes_ros.detection.near import coding

LEAST_SCORE = 0.03  # of a cell that is read at all
MERGE_IOU, SUPPRESS_IOU = 0.6, 0.45
PART_SHARE = 0.85  # a box with this share of it in a better one is a part of that person
COVERED_PENALTY = 0.3  # of its score, times any smaller share: it may still be an arm or a leg of theirs
OWN_AREA_SHARE = 0.2  # a box that is smaller than this against another is somebody else
MOST_PEOPLE = 40


@dataclass(frozen=True, eq=False)
class Opinions:
    """Boxes around what is visible of people, in the frame's pixels."""

    boxes: Array
    score: Array  # from 0 to 1: the overlap with a person that the network expects
    head: Array  # the probability that the top is the head of an upright body
    on_ground: Array  # and that the bottom is on the ground

    def __getitem__(self, rows: Array) -> "Opinions":
        return Opinions(*(column[rows] for column in vars(self).values()))

    def one_a_person(self) -> "Opinions":
        """NMS, best first. Cells that agree on a box are averaged."""
        leaders, boxes = group(self.boxes, self.score**2, MERGE_IOU, SUPPRESS_IOU, MOST_PEOPLE)
        areas = area(boxes)
        smaller, larger = np.minimum.outer(areas, areas), np.maximum.outer(areas, areas)
        shared = np.tril(intersection(boxes, boxes) * (smaller > OWN_AREA_SHARE * larger), -1)  # with better ones
        score = self.score[leaders] * (1 - COVERED_PENALTY * shared.max(axis=1, initial=0) / np.maximum(areas, 1))
        people = Opinions(boxes, score, self.head[leaders], self.on_ground[leaders])
        return people[~(shared > PART_SHARE * smaller).any(axis=1)]


class NearNetwork:
    def __init__(self, part: Part) -> None:
        self._layers = convolutions(part, part["wiring"])
        self._output = part["output"].astype(np.float32), part["output_bias"].astype(np.float32)

    def cells(self, picture: Pyramid) -> Opinions:
        """What each cell of the picture says, unless it surely shows nobody."""
        size = coding.input_size(picture.size)
        zoom = np.divide(size, picture.size)
        small = cv2.resize(picture.octave(zoom.max()), size)
        maps = self._layers.run(coding.standardise(small)[None])
        outputs = (maps.reshape(-1, maps.shape[-1]) @ self._output[0] + self._output[1]).astype(float)

        distances = coding.DISTANCE_UNIT_PX * np.exp(outputs[:, coding.LOG_DISTANCES].clip(*coding.LOG_DISTANCE_RANGE))
        boxes = np.hstack([coding.cell_centres(size) - distances[:, :2], distances[:, :2] + distances[:, 2:]])
        probabilities = expit(outputs[:, [coding.LOGIT, coding.HEAD_LOGIT, coding.GROUND_LOGIT]])
        cells = Opinions(clip(boxes / np.tile(zoom, 2), picture.size), *probabilities.T)
        return cells[cells.score > LEAST_SCORE]
