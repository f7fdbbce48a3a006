"""Klinger et al.'s candidates: a HOG/SVM window at every position and size, with a permissive threshold."""

from collections.abc import Iterator

import cv2
import numpy as np

from pedbayes_ros import _kernels
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around, group
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.detection.settings import MAX_CANDIDATES

WINDOW, STRIDE, PADDING = np.array([64, 128]), 8, 24
NOMINAL_BODY_PX = 96  # the people that the SVM was trained on
BODY = 0.78 * WINDOW[1] * np.array([0.38, 1])  # the width and height of those that it finds
LEVEL_STEP, THRESHOLD = 1.05, -0.6
MERGE_IOU, SUPPRESS_IOU = 0.55, 0.3


def detect(image: Array, weights: Array, min_height_px: float) -> tuple[Array, Array]:
    """Boxes around bodies, and their scores."""
    picture = Pyramid(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA))
    windows = np.vstack([np.zeros((0, 5)), *_windows(picture, weights, NOMINAL_BODY_PX / min_height_px)])
    return grouped(windows[:, :4], windows[:, 4])


def grouped(boxes: Array, scores: Array) -> tuple[Array, Array]:
    """One box for each cluster of windows, best first: their mean, weighted by their margin over the threshold."""
    leaders, means = group(boxes, scores - THRESHOLD + 1e-6, MERGE_IOU, SUPPRESS_IOU, MAX_CANDIDATES)
    return means, scores[leaders]


def _windows(picture: Pyramid, weights: Array, zoom: float) -> Iterator[Array]:
    """Rows of a box and a score, from each level at which a window fits into the padded picture."""
    while min(picture.size) > 1 and (np.multiply(picture.size, zoom) >= WINDOW - (WINDOW[0] / 2, PADDING)).all():
        size = round(picture.size[0] * zoom), round(picture.size[1] * zoom)
        columns, rows = (np.add(size, 2 * PADDING) - WINDOW) // STRIDE + 1
        scores = _kernels.hog_scan(picture.octave(zoom), weights, size, (-PADDING, -PADDING), (columns, rows))
        is_found = scores > THRESHOLD
        middles = (STRIDE * np.argwhere(is_found)[:, ::-1] - PADDING + WINDOW / 2) * picture.size / size
        yield np.column_stack([around(middles, np.tile(BODY / zoom, (len(middles), 1))), scores[is_found]])
        zoom /= LEVEL_STEP
