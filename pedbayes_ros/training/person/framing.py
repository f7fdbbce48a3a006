"""How a robot's camera might have framed a still."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.training.person.labels import BODY_ROWS, CORNERS, ON_GROUND, UPRIGHT, WANTED

LEAST_SIDE_PX = 15  # of somebody who is to be found


def turn(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def framing(extent: Array, rows: Array, size: Array, rng: np.random.Generator) -> tuple[float, Array, float]:
    """For a still of `extent` in a picture of `size`: the zoom, the point that comes to the middle, and the turn."""
    filling = (size / extent).max()
    zoom, centre = filling * np.exp(rng.uniform(-0.12, 0.6)), rng.random(2) * extent
    large = rows[(rows[:, WANTED] > 0) & (rows[:, 3] - rows[:, 1] > 0.3 * extent[1])]
    if len(large):
        person, choice = rng.choice(large), rng.random()
        middle, sides = (person[:2] + person[2:4]) / 2, person[2:4] - person[:2]
        if choice < 0.07:  # toppled, as if lying
            zoom = max(size.min() / sides.max() * rng.uniform(0.5, 1.3), 0.8 * (size / extent[::-1]).max())
            return zoom, middle + rng.normal(0, 0.1, 2) * sides, rng.choice([-1, 1]) * rng.normal(np.pi / 2, 0.35)
        if choice < 0.22 and sides[1] > 1.5 * sides[0] and size[1] < 2 * sides[1]:  # too near to be seen whole
            shown = np.exp(rng.uniform(np.log(0.22), np.log(0.8)))
            zoom = max(size[1] / (shown * sides[1]), filling)
            centre = middle + np.array([rng.uniform(-0.48, 0.48) * size[0] / zoom, rng.uniform(-0.35, 0.45) * sides[1]])
        elif choice < 0.6:
            zoom, centre = filling * np.exp(rng.uniform(-0.12, 0.15)), middle + rng.normal(0, 0.15, 2) * extent
    half = size / (2 * zoom)
    return zoom, np.clip(centre, np.minimum(half, extent - half), np.maximum(half, extent - half)), rng.normal(0, 0.035)


def warped(before: Array, linear: Array, shift: Array, size: Array, is_toppled: bool) -> Array:
    """The labels after a warp. A box is taken for an ellipse, which a turn does not inflate."""
    rows, middles = before.copy(), (before[:, :2] + before[:, 2:4]) / 2
    centres = middles @ linear.T + shift
    halves = np.sqrt(((before[:, 2:4] - before[:, :2]) / 2) ** 2 @ (linear**2).T)
    rows[:, CORNERS] = np.hstack([centres - halves, centres + halves]).clip(0, np.tile(size, 2))
    rows[:, BODY_ROWS] = centres[:, 1:] + (before[:, BODY_ROWS] - middles[:, 1:]) * linear[1, 1]
    if is_toppled:
        rows[:, UPRIGHT:] = 0, np.nan, np.nan, np.nan
    rows[centres[:, 1] + 0.94 * halves[:, 1] > size[1], ON_GROUND] = 0

    sides = rows[:, 2:4] - rows[:, :2]
    is_sliver = ((sides.prod(axis=1) < 0.8 * halves.prod(axis=1)) & (sides.min(axis=1) < 60)) | (sides.min(axis=1) < 4)
    rows[is_sliver | (sides.max(axis=1) < LEAST_SIDE_PX), WANTED] = 0
    return rows[(sides > 1).all(axis=1)]
