"""What the person network is shown, and what its outputs mean. Training and running share this."""

import math

import cv2

from pedbayes_ros.core.arrays import Array

TRAINING_SIZE = (416, 320)
COARSEST_STRIDE_PX = 32
CONTRAST_FLOOR = 6.0  # grey levels, so that a bare wall's noise is not stretched into a picture

# A cell's outputs. The distances lead from its centre to the visible box's left, top, right and bottom, in units of two
# strides. Head and feet lie BEYOND that box, in its heights, and so are their spreads, of a Laplace distribution.
SCORE, LOG_DISTANCES, UPRIGHT, ON_GROUND, BEYOND, LOG_SPREADS = 0, slice(1, 5), 5, 6, slice(7, 9), slice(9, 11)
OUTPUTS = 16  # the kernel needs a multiple of its lanes
MOST_LOG, LOG_SPREAD_OFFSET = 4.0, -2.5


def levels(picture: Array) -> tuple[float, float]:
    """Its brightness and its contrast, which are taken out of it."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(picture.reshape(len(picture), -1)))
    return mean, math.hypot(deviation, CONTRAST_FLOOR)
