"""What a person's labels say of their box's top and bottom: 1 for yes, 0 for no, and NaN where they do not tell."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import cut_by_border
from pedbayes_ros.datasets.still import Figure

HEAD, SHOULDERS, HIPS, KNEES, ANKLES = slice(0, 5), slice(5, 7), slice(11, 13), slice(13, 15), slice(15, 17)
STANDING_ASPECT, SPRAWLED_ASPECT = 2.4, 1.1  # a whole box's height over its width
UPRIGHT_COSINE = 0.85  # of a limb's angle to the vertical
UNKNOWN = np.nan


def posture(person: Figure, size: tuple[int, int]) -> tuple[float, float]:
    """Whether the top is the head of an upright body, and whether the bottom is on the ground."""
    _, top_is_cut, _, bottom_is_cut = cut_by_border(person.box[None], size)[0]
    if person.keypoints is None:
        head, ground = _from_shape(person.box, is_cut=top_is_cut or bottom_is_cut)
    else:
        head, ground = _from_keypoints(person.keypoints, person.box)
    return 0.0 if top_is_cut else head, 0.0 if bottom_is_cut else ground


def _from_shape(box: Array, is_cut: bool) -> tuple[float, float]:
    if not is_cut and box[3] > STANDING_ASPECT * box[2]:
        return 1.0, 1.0
    if not is_cut and box[3] < SPRAWLED_ASPECT * box[2]:
        return 0.0, UNKNOWN
    return UNKNOWN, UNKNOWN


def _from_keypoints(keypoints: Array, box: Array) -> tuple[float, float]:
    shoulders, hips, knees, ankles = (_middle(keypoints[joint]) for joint in (SHOULDERS, HIPS, KNEES, ANKLES))
    ground = float(ankles[1] > box[1] + 0.7 * box[3])  # false without ankles: something hides the legs
    trunk, thigh = hips - shoulders, knees - hips
    trunk_length = np.linalg.norm(trunk)
    has_no_head = np.isnan(shoulders).all() and not keypoints[HEAD, 2].any()
    is_bent = trunk[1] < UPRIGHT_COSINE * trunk_length
    is_seated = thigh[1] < 0.5 * trunk_length
    if has_no_head or is_bent or is_seated:
        return 0.0, ground
    return 1.0 if np.isfinite([trunk, thigh]).all() else UNKNOWN, ground


def _middle(joints: Array) -> Array:
    labelled = joints[joints[:, 2] > 0, :2]
    return labelled.mean(axis=0) if len(labelled) else np.full(2, np.nan)
