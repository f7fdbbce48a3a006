"""People who are cut out by their masks, and laid down or stood up in another picture. Few stills show that."""

from collections.abc import Iterator

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.datasets.still import Still
from pedbayes_ros.training.person.framing import LEAST_SIDE_PX, turn
from pedbayes_ros.training.person.labels import ANKLES, SHOULDERS, WANTED

LEAST_HEIGHT_PX, LEAST_JOINTS = 110, 9


def cutouts(still: Still, image: Array) -> Iterator[Array]:
    """Those who are large, upright and in one piece, as BGRA."""
    for person in still.people:
        left, top, width, height = person.box.astype(int).clip(0)
        if len(person.polygons) != 1 or person.keypoints is None or height <= max(LEAST_HEIGHT_PX, 1.2 * width):
            continue
        is_labelled = person.keypoints[:, 2] > 0
        if is_labelled[SHOULDERS.start :].sum() >= LEAST_JOINTS and is_labelled[ANKLES].any() and top > 1:
            mask = cv2.fillPoly(np.zeros(image.shape[:2], np.uint8), [person.polygons[0].astype(np.int32)], (255,))
            alpha = cv2.blur(cv2.erode(mask, np.ones((3, 3))), (3, 3))
            yield np.dstack([image, alpha])[top : top + height, left : left + width].copy()


def decoy(body: Array, room: Array, rng: np.random.Generator) -> Array:
    """A patch of a room with such an edge, lest a pasted edge be taken for a person."""
    size = body.shape[1], len(body)
    heights = np.pad(rng.integers(0, 400, (4, 3)), 1).clip(0, 255).astype(np.uint8)
    is_inside = cv2.resize(heights, size, interpolation=cv2.INTER_CUBIC) > 110
    return np.dstack([cv2.resize(room, size), cv2.blur(255 * is_inside.astype(np.uint8), (3, 3))])


def paste(picture: Array, rows: Array, body: Array, rng: np.random.Generator) -> Array:
    """Gives the labels, with the body's."""
    size, extent, lies = np.array(picture.shape[1::-1]), np.array(body.shape[1::-1]), rng.random() < 0.7
    angle = rng.choice([-1, 1]) * rng.normal(np.pi / 2, 0.4) if lies else rng.normal(0, 0.03)
    zoom = (size[0] if lies else size[1]) / extent[1] * np.exp(rng.uniform(np.log(0.2), np.log(0.9)))
    linear = zoom * np.diag([1, rng.uniform(0.6, 1.1) if lies else 1]) @ turn(angle)
    shift = size * rng.uniform((0.15, 0.4), 0.85) - linear @ extent / 2
    body = cv2.blur(body, (3, 3)) if zoom < 0.5 else body
    layer = cv2.warpAffine(body, np.column_stack([linear, shift]), size.tolist())

    left, top, width, height = cv2.boundingRect((layer[..., 3] > 127).astype(np.uint8))
    region, layer = (whole[top : top + height, left : left + width] for whole in (picture, layer))
    if region.size:
        light = np.sqrt((region.mean() + 10) / (cv2.mean(body)[1] + 10)).clip(0.4, 1.3)
        region[:] = (region + (light * layer[..., :3] - region) * (layer[..., 3:] / 255)).clip(0, 255)
    box = np.array([left, top, left + width, top + height])
    covered = (np.minimum(rows[:, 2:4], box[2:]) - np.maximum(rows[:, :2], box[:2])).clip(0).prod(axis=1)
    rows[covered > 0.7 * (rows[:, 2:4] - rows[:, :2]).prod(axis=1), WANTED] = 0
    return np.vstack([rows, [*box, max(width, height) > LEAST_SIDE_PX, 0 if lies else np.nan, *[np.nan] * 3]])
