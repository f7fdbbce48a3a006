"""A still's labels as rows, with what they say of each person's stance. NaN stands for "not known"."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.datasets.still import Figure, Still
from pedbayes_ros.detection.stance import LYING_ASPECT

# A row: the visible box's corners, whether it is to be found, whether the body is upright, whether the box ends on the
# ground, and the rows of head and feet.
CORNERS, WANTED, UPRIGHT, ON_GROUND, BODY_ROWS = slice(0, 4), 4, 5, 6, slice(7, 9)
COLUMNS = 9
HEAD, SHOULDERS, HIPS, KNEES, ANKLES = slice(0, 5), slice(5, 7), slice(11, 13), slice(13, 15), slice(15, 17)
HIP_SHARE, KNEE_SHARE = 0.48, 0.72  # of a body's height, from the top
STANDING_ASPECT, BORDER_PX = 2.3, 3
UPRIGHT_COSINE = 0.85  # of the trunk's angle to the vertical
UNKNOWN = np.nan


def rows_of(still: Still, zoom: float) -> Array:
    rows = [[*box, 0, *[UNKNOWN] * 4] for box in still.crowds]
    for person in still.people:
        stance = _from_shape(person.box, still.size) if person.keypoints is None else _from_keypoints(person)
        rows.append([*person.box, 1, *stance])
    found = np.reshape(rows, (-1, COLUMNS)).astype(float)
    found[:, 2:4] += found[:, :2]
    found[:, CORNERS] *= zoom
    found[:, BODY_ROWS] *= zoom
    return found


def _from_shape(box: Array, size: tuple[int, int]) -> tuple[float, ...]:
    left_is_cut, top_is_cut = box[:2] < BORDER_PX
    right_is_cut, bottom_is_cut = box[:2] + box[2:] > np.subtract(size, BORDER_PX)
    is_cut, aspect = top_is_cut or bottom_is_cut, box[3] / max(box[2], 1)
    if aspect > STANDING_ASPECT and not (is_cut or left_is_cut or right_is_cut):
        return 1, 1, box[1], box[1] + box[3]
    return 0 if aspect < LYING_ASPECT and not is_cut else UNKNOWN, 0 if bottom_is_cut else UNKNOWN, UNKNOWN, UNKNOWN


def _from_keypoints(person: Figure) -> tuple[float, ...]:
    keypoints, (_, top, _, height) = np.asarray(person.keypoints), person.box
    shoulders, hips, knees, ankles = (_middle(keypoints[joint]) for joint in (SHOULDERS, HIPS, KNEES, ANKLES))
    on_ground = float(ankles[1] > top + 0.7 * height)  # false without ankles: something hides the legs
    trunk, thigh = hips - shoulders, knees - hips
    if trunk[1] < UPRIGHT_COSINE * np.linalg.norm(trunk) or thigh[1] < np.linalg.norm(trunk) / 2:
        return 0, on_ground, UNKNOWN, UNKNOWN
    if np.isnan(trunk).any() or not keypoints[HEAD, 2].any():
        return UNKNOWN, on_ground, UNKNOWN, UNKNOWN
    if np.isnan(thigh).any():
        return UNKNOWN, on_ground, top, top + max((hips[1] - top) / HIP_SHARE, height)
    return 1, on_ground, top, top + (height if on_ground else max((knees[1] - top) / KNEE_SHARE, height))


def _middle(joints: Array) -> Array:
    labelled = joints[joints[:, 2] > 0, :2]
    return labelled.mean(axis=0) if len(labelled) else np.full(2, np.nan)
