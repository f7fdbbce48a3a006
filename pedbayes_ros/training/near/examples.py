"""Training pictures for the near network: stills framed anew, with people pasted in, and spoilt."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, cut_by_border, intersection
from pedbayes_ros.datasets.still import Figure, Still
from pedbayes_ros.training.near import framing
from pedbayes_ros.training.near.framing import Size
from pedbayes_ros.training.posture import posture
from pedbayes_ros.training.spoiling import spoilt

MIN_SIDE_PX = 28  # somebody whose longer side is shorter is neither to be found nor a false alarm
MIN_VISIBLE = 0.15  # likewise, somebody with less of their body in the picture
LONGEST_BLUR_PX = 11.0
REMEMBERED_FALSE_ALARMS = 1500
# Shares of the pictures.
KINDS = {"mined": 0.13, "close": 0.17, "toppled": 0.14, "around": 0.3, "anywhere": 0.26}
PASTED = 0.16


@dataclass(eq=False)
class Example:
    still: Still
    warp: Array  # from the still's pixels
    image: Array
    boxes: Array
    postures: Array  # (N, 2), as `posture` gives them
    crowds: Array
    clean: Array | None = None  # the image before it was spoilt

    @property
    def is_toppled(self) -> bool:
        return _topples(self.warp)


class ExampleMaker:
    def __init__(self, stills: list[Still], rng: np.random.Generator) -> None:
        self._stills, self._rng = stills, rng
        self._people = [(still, person) for still in stills for person in still.people if _is_clear(person, still)]
        self._standing = [(still, p) for still, p in self._people if p.box[3] > 1.7 * p.box[2] and _is_whole(p, still)]
        self._whole = [(still, person) for still, person in self._people if _is_whole(person, still)]
        self._cutouts = [(still, person) for still, person in self._whole if 1 <= len(person.polygons) <= 2]
        self._false_alarms: deque[tuple[Still, Array]] = deque(maxlen=REMEMBERED_FALSE_ALARMS)

    def remember_false_alarm(self, example: Example, box: Array) -> None:
        """That part of the still will be shown again, from other places."""
        self._false_alarms.append((example.still, _warped(box[None], cv2.invertAffineTransform(example.warp))[0]))

    def make(self, size: Size) -> Example:
        example = self._framed(*self._choose(size), size)
        if self._cutouts and self._rng.random() < PASTED * (1 if len(example.boxes) else 1.5):
            self._paste(example, size)
        example.clean, example.image = example.image, spoilt(example.image, LONGEST_BLUR_PX, self._rng)
        return example

    def _choose(self, size: Size) -> tuple[Still, Array]:
        rng = self._rng
        kind = rng.choice(list(KINDS), p=list(KINDS.values()))
        if kind == "mined" and self._false_alarms:
            still, box = self._false_alarms[rng.integers(len(self._false_alarms))]
            return still, framing.around(box, still, size, rng)
        if kind == "close" and self._standing:
            still, person = self._standing[rng.integers(len(self._standing))]
            return still, framing.close_to(person.box, still, size, rng)
        if kind == "toppled" and self._whole and rng.random() < 0.8:
            still, person = self._whole[rng.integers(len(self._whole))]
            return still, framing.toppled(person.box, size, rng)
        still = self._stills[rng.integers(len(self._stills))]
        if kind == "toppled":  # so that a turned picture alone does not mean a person
            return still, framing.toppled(np.r_[0.25, 0.25, 0.5, 0.5] * np.tile(still.size, 2), size, rng)
        if kind == "around" and still.people:
            return still, framing.around(still.people[rng.integers(len(still.people))].box, still, size, rng)
        return still, framing.anywhere(still, size, rng)

    def _framed(self, still: Still, warp: Array, size: Size) -> Example:
        image = _warped_image(still.image(), warp, size, self._rng.integers(40, 200, 3))
        boxes, postures, crowds = [], [], list(_warped(still.crowds, warp))
        for person in still.people:
            box = np.array(cv2.boundingRect(person.mask(size, warp)), float)
            whole_area = min(person.warped_box(warp)[2:].prod(), np.prod(size))
            if box[2:].max() >= MIN_SIDE_PX and box[2:].prod() >= MIN_VISIBLE * whole_area:
                boxes.append(box)
                postures.append(_posture_in_picture(posture(person, still.size), box, warp, size))
            elif box[2:].min() > 0:
                crowds.append(box)
        tables = np.reshape(boxes, (-1, 4)), np.reshape(postures, (-1, 2)), np.reshape(crowds, (-1, 4))
        return Example(still, warp, image, *tables)

    def _paste(self, example: Example, size: Size) -> None:
        """Somebody from another still, often lying. Sometimes a blob of clutter takes their place."""
        rng = self._rng
        still, person = self._cutouts[rng.integers(len(self._cutouts))]
        lying = rng.random() < 0.6
        if lying:
            warp = framing.toppled(person.box, size, rng)
            warp[1] = (warp[1] - (0, 0, size[1] / 2)) * rng.uniform(0.6, 1) + (0, 0, rng.uniform(0.5, 0.75) * size[1])
        else:
            zoom = size[1] / person.box[3] * np.exp(rng.uniform(-1.3, 0.7))
            warp = framing.warp(person.box[:2] + person.box[2:] * (0.5, 0.65), zoom, 0, size, rng)
            warp[:, 2] += rng.uniform(-1, 1, 2) * (0.45, 0.15) * size
        mask = person.mask(size, warp)
        box = np.array(cv2.boundingRect(mask), float)
        hidden = intersection(example.boxes, box[None])[:, 0] / area(example.boxes)
        if box[2:].min() < MIN_SIDE_PX / 2 or hidden.max(initial=0) > 0.5:
            return
        if rng.random() < 0.25:  # so that a pasted edge alone does not mean a person
            self._paste_clutter(example, box, size)
            return
        _blend(example.image, _warped_image(still.image(), warp, size, np.zeros(3)), mask)
        example.boxes = np.vstack([example.boxes, box])
        seen = _posture_in_picture(posture(person, still.size), box, warp, size)
        example.postures = np.vstack([example.postures, seen])

    def _paste_clutter(self, example: Example, box: Array, size: Size) -> None:
        rng = self._rng
        source = self._stills[rng.integers(len(self._stills))]
        clutter = self._framed(source, framing.anywhere(source, size, rng), size)
        if not intersection(np.vstack([clutter.boxes, clutter.crowds]), box[None]).any():
            angles = np.sort(rng.uniform(0, 2 * np.pi, 14))
            shape = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(0.25, 0.55, (14, 1)) + 0.5
            _blend(example.image, clutter.image, Figure(box, [box[:2] + shape * box[2:]]).mask(size))


def _is_clear(person: Figure, still: Still) -> bool:
    return bool(person.box[2:].max() > 0.3 * min(still.size))


def _is_whole(person: Figure, still: Still) -> bool:
    """From head to feet, as far as the labels tell."""
    return posture(person, still.size)[1] == 1 and not cut_by_border(person.box[None], still.size)[0, 1]


def _posture_in_picture(in_still: tuple[float, float], box: Array, warp: Array, size: Size) -> tuple[float, float]:
    head, ground = in_still
    if _topples(warp):
        head, ground = 0.0, 1.0 if ground == 1 else np.nan
    _, top_is_cut, _, bottom_is_cut = cut_by_border(box[None], size)[0]
    return 0.0 if top_is_cut else head, 0.0 if bottom_is_cut else ground


def _topples(warp: Array) -> bool:
    return bool(abs(warp[1, 0]) > 0.5 * abs(warp[1, 1]))


def _warped(boxes: Array, warp: Array) -> Array:
    """The upright boxes around the warped ones."""
    middles = (boxes[:, :2] + boxes[:, 2:] / 2) @ warp[:, :2].T + warp[:, 2]
    sizes = boxes[:, 2:] @ np.abs(warp[:, :2]).T
    return np.hstack([middles - sizes / 2, sizes])


def _warped_image(image: Array, warp: Array, size: Size, surround: Array) -> Array:
    warp = warp.copy()
    while np.abs(np.linalg.det(warp[:, :2])) < 0.4**2:  # halving first keeps it from aliasing
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        warp[:, :2] *= 2
    warp[:, 2] += warp[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from the first pixel's centre
    return cv2.warpAffine(image, warp, size, borderValue=surround.tolist())


def _blend(image: Array, other: Array, mask: Array) -> None:
    alpha = cv2.blur(mask.astype(np.float32), (2, 2))
    image[:] = cv2.blendLinear(other, image, alpha, 1 - alpha)
