"""The person network: one pass over the picture finds everybody, far or near, whole or cut, in any posture."""

import math

import cv2
import numpy as np
from scipy.special import expit, logit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, clip, intersection, iou, suppress
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.core.view import View
from pedbayes_ros.detection import coding
from pedbayes_ros.detection.convolution import convolutions
from pedbayes_ros.detection.settings import MAX_CANDIDATES, DetectorSettings
from pedbayes_ros.detection.stance import from_bare_boxes, with_stance

SHORTEST_PX = 31.2  # in the network's input: the shortest person whom it finds reliably
SHORTEST_SHARE = 0.8  # of `min_height_px`. A smaller box is no candidate
LEAST_SCORE = 0.25
MERGE_IOU, SUPPRESS_IOU = 0.65, 0.5
PART_SHARE, PART_IOU = 0.9, 0.3  # of two boxes, one of which lies within the other: one person and a part of them


class PersonNetwork:
    def __init__(self, part: Part, settings: DetectorSettings) -> None:
        self._layers, self._settings = convolutions(part, coding.OUTPUTS), settings
        self._gives_bare_boxes = "gives_bare_boxes" in part

    def people(self, frame: Frame, scene: Scene) -> Detections:
        """One candidate for each person that it may see."""
        boxes, outputs = one_a_person(*self.cells(frame))
        score, upright, on_ground = expit(outputs[:, [coding.SCORE, coding.UPRIGHT, coding.ON_GROUND]]).T
        log_spreads = outputs[:, coding.LOG_SPREADS].clip(coding.LOG_SPREAD_OFFSET, coding.MOST_LOG)
        sigmas = np.exp(log_spreads + coding.LOG_SPREAD_OFFSET)
        visible = Detections.of(scene, boxes, score).with_cues(network=score)
        if self._gives_bare_boxes:
            people = from_bare_boxes(visible)
        else:
            people = with_stance(visible, upright, on_ground, outputs[:, coding.BEYOND], sigmas)
        return people[boxes[:, 2:].max(axis=1) >= SHORTEST_SHARE * self._settings.min_height_px]

    def cells(self, frame: Frame) -> tuple[Array, Array]:
        """The visible box in the frame, and the outputs, of each cell that may show somebody."""
        size = input_size(frame.scene.view, self._settings.min_height_px)
        zoom = np.divide(size, frame.pyramid.size)
        picture, boxes, outputs = cv2.resize(frame.pyramid.octave(zoom.max()), size), [], []
        for head in self._layers.run(picture, *coding.levels(picture)):
            rows, columns = np.nonzero(head[..., coding.SCORE] > logit(LEAST_SCORE))
            outputs.append(head[rows, columns].astype(float))
            reach = 2 * np.exp(outputs[-1][:, coding.LOG_DISTANCES].clip(-coding.MOST_LOG, coding.MOST_LOG))
            corners = np.column_stack([columns, rows]) + 0.5 - reach[:, :2]
            boxes.append(np.hstack([corners, reach[:, :2] + reach[:, 2:]]) * size[1] / len(head))
        return clip(np.vstack(boxes) / np.tile(zoom, 2), frame.pyramid.size), np.vstack(outputs)


def input_size(view: View, min_height_px: float) -> tuple[int, int]:
    """At which the shortest person is just found. A camera of few pixels is shrunk less, for the sake of the near."""
    least_zoom = min(math.sqrt(math.prod(coding.TRAINING_SIZE) / math.prod(view.source_size)), 1)
    zoom = max(SHORTEST_PX, least_zoom * DetectorSettings.min_height_px) / min_height_px
    width, height = (max(round(side * zoom / coding.COARSEST_STRIDE_PX), 1) for side in view.size)
    return width * coding.COARSEST_STRIDE_PX, height * coding.COARSEST_STRIDE_PX


def one_a_person(boxes: Array, outputs: Array) -> tuple[Array, Array]:
    """Non-maximum suppression, best first. The cells that agree with a survivor are averaged, but for its score."""
    scores = expit(outputs[:, coding.SCORE])
    best = suppress(boxes, scores, SUPPRESS_IOU, MAX_CANDIDATES)
    areas = area(boxes[best])
    is_nested = intersection(boxes[best], boxes[best]) > PART_SHARE * np.minimum.outer(areas, areas)
    best = best[~np.tril(is_nested & (iou(boxes[best], boxes[best]) > PART_IOU), -1).any(axis=1)]

    weights = (iou(boxes[best], boxes) > MERGE_IOU) * scores**2
    weights /= weights.sum(axis=1, keepdims=True)
    means = weights @ outputs
    means[:, coding.SCORE] = outputs[best, coding.SCORE]
    return weights @ boxes, means
