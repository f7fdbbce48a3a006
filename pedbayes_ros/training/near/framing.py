"""Where a robot's camera might have stood: affine warps from a still's pixels to those of a training picture."""

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.datasets.still import Still

Size = tuple[int, int]


def warp(centre: Array, zoom: float, angle: float, size: Size, rng: np.random.Generator) -> Array:
    """Brings `centre` to the middle of the picture, with a little stretch, and mirrors half of the time."""
    stretch = np.exp(rng.normal(0, 0.06))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = np.diag([rng.choice([-1, 1]) * zoom * stretch, zoom / stretch]) @ turn
    return np.column_stack([linear, np.divide(size, 2) - linear @ centre])


def anywhere(still: Still, size: Size, rng: np.random.Generator) -> Array:
    """Most of the still, or a part of it."""
    zoom = _filling_zoom(still, size) * np.exp(rng.uniform(-0.35, 0.6))
    return warp(_kept_inside(rng.random(2) * still.size, still, size, zoom), zoom, rng.normal(0, 0.03), size, rng)


def around(box: Array, still: Still, size: Size, rng: np.random.Generator) -> Array:
    """With that box in view, between a quarter of the picture and all of it."""
    zoom = min(np.divide(size, box[2:] + 1)) * np.exp(rng.uniform(-1.4, 0.1))
    zoom = np.clip(zoom, 0.6 * _filling_zoom(still, size), 4 * _filling_zoom(still, size))
    slack = np.maximum(np.divide(size, zoom) - box[2:], 0)
    centre = box[:2] + box[2:] / 2 + rng.uniform(-0.55, 0.55, 2) * slack
    return warp(_kept_inside(centre, still, size, zoom), zoom, rng.normal(0, 0.03), size, rng)


def close_to(box: Array, still: Still, size: Size, rng: np.random.Generator) -> Array:
    """Too near to a standing person to see all of them: legs alone, a trunk, or head and shoulders."""
    legs = rng.uniform(0.3, 0.7), rng.uniform(0.95, 1.35)
    trunk = rng.uniform(0.1, 0.45), rng.uniform(0.7, 0.9)
    bust = rng.uniform(-0.3, 0.05), rng.uniform(0.3, 0.65)
    first, last = (legs, trunk, bust)[rng.choice(3, p=(0.65, 0.2, 0.15))]
    zoom = size[1] / ((last - first) * box[3])
    centre = box[:2] + box[2:] * (0.5, (first + last) / 2)
    centre[0] += rng.uniform(-0.48, 0.48) * size[0] / zoom
    centre[0] = _kept_inside(centre, still, size, zoom)[0]
    return warp(centre, zoom, rng.normal(0, 0.03), size, rng)


def toppled(box: Array, size: Size, rng: np.random.Generator) -> Array:
    """Turned over, so that a person in that box seems to lie."""
    zoom = size[0] / max(box[2:]) * rng.uniform(0.35, 0.95)
    angle = rng.choice([-1, 1]) * rng.normal(np.pi / 2, 0.35)
    found = warp(box[:2] + box[2:] / 2, zoom, angle, size, rng)
    found[:, 2] += rng.uniform(-0.15, 0.15, 2) * size
    return found


def _filling_zoom(still: Still, size: Size) -> float:
    return max(size[0] / still.size[0], size[1] / still.size[1])


def _kept_inside(centre: Array, still: Still, size: Size, zoom: float) -> Array:
    """The nearest centre at which the picture shows as little as it can of what lies beyond the still."""
    half = np.divide(size, 2 * zoom)
    return np.clip(centre, np.minimum(half, still.size - half), np.maximum(half, still.size - half))
