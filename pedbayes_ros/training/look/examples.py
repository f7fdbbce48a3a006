"""Crops for the second look to learn from, with what it should say of each."""

from dataclasses import dataclass

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, around, centres, intersection, iou
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.detection.upright import hog, look
from pedbayes_ros.detection.upright.guided import SUPPRESS_IOU, THRESHOLD
from pedbayes_ros.training.look.collage import Collage

OUTLINE_SIZE = (10, 20)
PERSON_IOU, NOBODY_IOU, OUTLINE_IOU = 0.48, 0.33, 0.33
MIN_VISIBLE = 0.3
MOST_PROPOSED = 24


@dataclass(frozen=True, eq=False)
class Examples:
    crops: Array
    targets: Array  # (N, OUTPUTS) as the network's outputs; NaN where nothing should be learnt
    outlines: Array  # (N, 20, 10) the person's mask; NaN where unknown

    @classmethod
    def join(cls, parts: list["Examples"]) -> "Examples":
        return cls(*(np.concatenate(columns) for columns in zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, rows: Array) -> "Examples":
        return Examples(self.crops[rows], self.targets[rows], self.outlines[rows])


def upright(boxes: Array) -> Array:
    """The same centres and heights with the typical width, since a crop does not depend on width."""
    return around(centres(boxes), boxes[:, 3:] * (look.TYPICAL_ASPECT, 1))


def jitter(boxes: Array, copies: int, sigma: float, rng: np.random.Generator) -> Array:
    boxes = np.repeat(upright(boxes), copies, axis=0)
    noise = rng.normal(0, sigma, (len(boxes), 3))
    return around(centres(boxes) + noise[:, :2] * (0.6, 0.7) * boxes[:, 3:], boxes[:, 2:] * np.exp(1.3 * noise[:, 2:]))


def targets_for(boxes: Array, scene: Collage) -> tuple[Array, Array]:
    """What the network should say of each box, and which of the scene's people it is nearest to."""
    seen = np.bincount(scene.instances.ravel(), minlength=256)[1 : len(scene.boxes) + 1]
    people, visible = np.vstack([scene.boxes, (-1e6, 0, 1, 1)]), np.append(seen / scene.areas, 0)
    overlaps = iou(upright(boxes), upright(people))
    clear = overlaps * (visible >= MIN_VISIBLE)
    nearest, overlap = clear.argmax(axis=1), clear.max(axis=1)
    person = people[nearest]
    targets = np.full((len(boxes), look.OUTPUTS), np.nan)
    targets[:, look.COLUMN] = centres(person)[:, 0] - centres(boxes)[:, 0]
    targets[:, look.HEAD] = person[:, 1] - boxes[:, 1]
    targets[:, look.FEET] = person[:, 1] + person[:, 3] - boxes[:, 1] - boxes[:, 3]
    targets /= look.UNIT * boxes[:, 3:]
    targets[:, look.LOG_WIDTH] = np.log(person[:, 2] / person[:, 3] / look.TYPICAL_ASPECT) / look.UNIT
    targets[overlap < OUTLINE_IOU] = np.nan
    on_anybody = np.hstack([overlaps * (visible > 0.1), iou(upright(boxes), upright(scene.others))]).max(axis=1)
    in_crowd = intersection(boxes, scene.crowds).max(axis=1, initial=0) > 0.3 * area(boxes)
    is_nobody = (on_anybody < NOBODY_IOU) & ~in_crowd
    targets[:, look.LOGIT] = np.where(overlap >= PERSON_IOU, 1, np.where(is_nobody, 0, np.nan))
    return targets.astype(np.float32), nearest


def collage_examples(scene: Collage, hog_weights: Array, rng: np.random.Generator) -> Examples:
    """Boxes on and near each person, HOG's own mistakes, and a few boxes anywhere."""
    size = scene.image.shape[1], scene.image.shape[0]
    plan = hog.levels(size, rng.uniform(46, 65), 1.35, overhang_px=56 if rng.random() < 0.25 else 16)
    windows = hog.scan(hog.bgra_pyramid(scene.image), hog_weights, plan, THRESHOLD)
    proposed, _ = hog.group(*windows, THRESHOLD, SUPPRESS_IOU, MOST_PROPOSED)
    anywhere = around(rng.random((4, 2)) * size, np.exp(rng.uniform(3.8, 5.3, (4, 1))) * (look.TYPICAL_ASPECT, 1))
    people = scene.boxes[scene.boxes[:, 3] > 38]
    boxes = np.vstack([jitter(people, 3, 0.09, rng), jitter(people, 2, 0.3, rng), proposed, anywhere])
    targets, nearest = targets_for(boxes, scene)
    outlines = np.full((len(boxes), *OUTLINE_SIZE[::-1]), np.nan, np.float16)
    masks = {n: Pyramid(255 * (scene.instances == n + 1).view(np.uint8)) for n in set(nearest.tolist())}
    for i in np.flatnonzero((targets[:, look.LOGIT] == 1) & np.append(scene.is_outlined, False)[nearest]):
        x, y = centres(boxes)[i]
        zoom = look.CROP_BODY_PX / boxes[i, 3] * OUTLINE_SIZE[0] / look.CROP_SIZE[0]
        outlines[i] = masks[nearest[i]].crop(x, y, zoom, OUTLINE_SIZE, cv2.BORDER_REPLICATE) / 255
    examples = Examples(look.crops(Pyramid(scene.image), boxes), targets, outlines)
    return examples[np.isfinite(targets).any(axis=1)]
