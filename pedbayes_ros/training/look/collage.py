"""New scenes from labelled stills: people recoloured, moved, crowded, hidden and cut by the border."""

from dataclasses import dataclass

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.still import Figure, Still
from pedbayes_ros.training.posture import posture
from pedbayes_ros.training.spoiling import spoilt

CLUTTER = 255  # in `instances`: something pasted that is nobody
MOST_PEOPLE = 200  # of one still, so that `instances` can number them and those who are pasted in
MIN_UPRIGHT_PX, MIN_CUTOUT_PX = 50, 130
LARGEST_BACKDROP_PX = 500
LONGEST_BLUR_PX = 15.0


@dataclass(eq=False)
class Collage:
    image: Array
    instances: Array
    boxes: Array  # row i is the whole body of instance i + 1, hidden parts included
    areas: Array  # of each whole body, in pixels
    is_outlined: Array  # whether its part of `instances` is a true silhouette
    others: Array  # boxes of people who are not upright and whole
    crowds: Array


def upright_people(still: Still) -> list[Figure]:
    """Those who stand, and are in view from head to feet. Where there is only a box to tell by, it must be slim."""
    found = []
    for person in still.people:
        width, height = person.box[2:]
        aspect = 1.6 if person.polygons or person.keypoints is not None else 2.6
        if height >= MIN_UPRIGHT_PX and height > aspect * width and 0 not in posture(person, still.size):
            found.append(person)
    return found[:MOST_PEOPLE]


class CollageMaker:
    def __init__(self, stills: list[Still], rng: np.random.Generator) -> None:
        self._rng = rng
        self._upright = {still: upright_people(still) for still in stills}
        self._peopled = [still for still in stills if self._upright[still]]
        if not self._peopled:
            raise InputError(f"the second look needs people who stand, are whole, and are {MIN_UPRIGHT_PX} px tall")
        self._outlined = [still for still in self._peopled if self._upright[still][0].polygons]
        self._jointed = [still for still in self._peopled if self._upright[still][0].keypoints is not None]
        self._empty = [still for still in stills if not still.people]
        self._cutouts = [cutout for still in self._outlined for cutout in _cutouts(still, self._upright[still])]

    def make(self) -> Collage:
        scene = self._backdrop()
        for _ in range(self._rng.integers(0, 3)):
            self._paste_clutter(scene)
        for _ in range(self._rng.integers(0, 6) if self._cutouts else 0):
            self._paste_person(scene)
        for _ in range(self._rng.integers(0, 3)):
            self._paste_clutter(scene)
        if len(scene.boxes) and self._rng.random() < 0.35:
            self._cut(scene)
        scene.image = spoilt(scene.image, LONGEST_BLUR_PX, self._rng)
        return scene

    def _one_of(self, stills: list[Still]) -> Still:
        return stills[self._rng.integers(len(stills))]

    def _backdrop(self) -> Collage:
        """A still, resized and tilted. Those with silhouettes or keypoints teach most, so they are drawn more often."""
        rng = self._rng
        pools = self._outlined, self._jointed, self._empty
        still = self._one_of(pools[rng.choice(3, p=(0.62, 0.2, 0.18))] or self._peopled)
        people = self._upright[still]
        largest_zoom = LARGEST_BACKDROP_PX / max(still.size)
        zoom = rng.uniform(0.3, 0.8) * largest_zoom
        if people:
            wanted_px = np.exp(rng.uniform(np.log(48), np.log(170)))
            zoom = min(wanted_px / people[rng.integers(len(people))].box[3], largest_zoom)
        size = tuple(np.maximum(np.multiply(still.size, zoom) * (rng.uniform(0.85, 1.15), 1), 16).astype(int).tolist())
        image = cv2.resize(still.image(), size, interpolation=cv2.INTER_AREA)
        scale = np.divide(size, still.size)

        # People fill many photographs, so a margin keeps most crops of them inside the picture.
        margin_shares = (0.1, 0.2) if rng.random() < 0.85 else (0, 0)
        margin = np.multiply(margin_shares, size[1]).astype(int)
        tilt: Array = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.normal(0, 1.5), 1)
        tilt[:, 2] += margin
        size = size[0] + 2 * margin[0], size[1] + 2 * margin[1]
        image = cv2.warpAffine(image, tilt, size, cv2.resize(image[::-1], size), borderMode=self._border())

        instances, boxes, areas = np.zeros(size[::-1], np.uint8), [], []
        for number, person in enumerate(people, 1):
            mask = person.mask(size, tilt * (*scale, 1))
            left, top, width, height = cv2.boundingRect(mask)
            body = np.s_[top : top + height, left : left + width]
            instances[body][mask[body] > 0] = number
            boxes.append(person.warped_box(tilt * (*scale, 1)))
            areas.append(cv2.countNonZero(mask) + 1.0)
            if person.polygons and height > 8 and rng.random() < 0.5:
                cv2.copyTo(self._redress(image[body]), mask[body], image[body])
        is_outlined = np.array([bool(person.polygons) for person in people], bool)
        others = np.reshape([person.box for person in still.people if person not in people], (-1, 4))
        others, crowds = (found * np.tile(scale, 2) + (*margin, 0, 0) for found in (others, still.crowds))
        return Collage(image, instances, np.reshape(boxes, (-1, 4)), np.array(areas), is_outlined, others, crowds)

    def _border(self) -> int:
        return cv2.BORDER_TRANSPARENT if self._rng.random() < 0.6 else cv2.BORDER_REPLICATE

    def _redress(self, body: Array) -> Array:
        """Other colours for the top and the trousers."""
        rng, body = self._rng, body.copy()
        neck, waist = int(0.15 * len(body)), int(rng.uniform(0.45, 0.7) * len(body))
        for garment in (body[neck:waist], body[waist:]):
            if rng.random() < 0.7:
                gain = np.exp(rng.uniform(-1.6, 0.3))
                colour = rng.choice([0, rng.uniform(0, 220) * max(1 - gain, 0)]) + rng.normal(0, rng.choice([4, 25]), 3)
                garment[:] = cv2.transform(garment, np.column_stack([gain * np.eye(3)[rng.permutation(3)], colour]))
        is_against_the_light = rng.random() < 0.12
        return cv2.convertScaleAbs(body, alpha=rng.uniform(0.1, 0.5)) if is_against_the_light else body

    def _paste_person(self, scene: Collage) -> None:
        rng, (rows, columns) = self._rng, scene.instances.shape
        if len(scene.boxes) and rng.random() < 0.5:
            other = scene.boxes[rng.integers(len(scene.boxes))]
            height = max(other[3] * np.exp(rng.normal(0, 0.22)), 40)
            x = other[0] + other[2] / 2 + rng.choice([-1, 1]) * rng.uniform(0.08, 0.45) * height
            y = other[1] + other[3] * 0.35 + height * rng.normal(0.15, 0.07)
            behind = y + height / 2 < other[1] + other[3]
        else:
            height = np.exp(rng.uniform(np.log(42), np.log(170)))
            x, y, behind = rng.uniform(0, columns), rng.uniform(0.1, 0.9) * rows, rng.random() < 0.5
        cutout = self._cutouts[rng.integers(len(self._cutouts))][:, :: rng.choice([-1, 1])]
        size = max(int(cutout.shape[1] * height / len(cutout) * rng.uniform(0.85, 1.2)), 4), int(height)
        cutout = cv2.resize(cutout, size, interpolation=cv2.INTER_AREA)
        left, top = int(x - size[0] / 2), int(y - size[1] / 2)
        scene.boxes = np.vstack([scene.boxes, (left, top, *size)])
        scene.areas = np.append(scene.areas, (cutout[..., 3] > 127).sum() + 1)
        scene.is_outlined = np.append(scene.is_outlined, True)
        colours = self._redress(np.ascontiguousarray(cutout[..., :3]))
        _paste(scene, colours, cutout[..., 3] / np.float32(255), left, top, len(scene.boxes), behind)

    def _paste_clutter(self, scene: Collage) -> None:
        """A post, a board or a blob, so that a pasted edge alone does not mean a person."""
        rng, (rows, columns) = self._rng, scene.instances.shape
        height = int(np.exp(rng.uniform(np.log(20), np.log(max(0.8 * rows, 21)))))
        width = max(int(min(height * np.exp(rng.uniform(-2.5, 0.3)), 70)), 3)
        y, x = rng.integers(rows), rng.integers(columns)
        texture = self._redress(cv2.resize(scene.image[y : y + rng.integers(3, 20), x : x + 20], (width, height)))
        alpha: Array = np.ones((height, width), np.float32)
        if rng.random() < 0.5:
            corners = cv2.convexHull((rng.random((rng.integers(4, 14), 2)) * (width, height)).astype(np.int32))
            alpha = cv2.blur(cv2.fillConvexPoly(0 * alpha, corners, (1.0,)), (2, 2))
        left, top = rng.integers(columns) - width // 2, rng.integers(rows) - height // 2
        _paste(scene, texture, alpha, int(left), int(top), CLUTTER, behind=rng.random() < 0.5)

    def _cut(self, scene: Collage) -> None:
        """Moves one border of the picture into somebody."""
        box = scene.boxes[self._rng.integers(len(scene.boxes))]
        window = np.array([0, 0, *scene.instances.shape[::-1]])  # left, top, right, bottom
        side, share = self._rng.choice(4, p=[0.08, 0.52, 0.08, 0.32]), self._rng.uniform(0.05, 0.6)
        axis, is_first_side = side % 2, side < 2
        line = box[axis] + box[2 + axis] * (share if is_first_side else 1 - share)
        window[side] = np.clip(line, 0, window[2 + axis])
        if min(window[2:] - window[:2]) > 32:
            part = np.s_[window[1] : window[3], window[0] : window[2]]
            scene.image, scene.instances = scene.image[part], scene.instances[part]
            for boxes in (scene.boxes, scene.others, scene.crowds):
                boxes[:, :2] -= window[:2]


def _cutouts(still: Still, people: list[Figure]) -> list[Array]:
    """BGRA pictures of those who are large, and whom nothing hides."""
    found, image = [], still.image()
    for person in people:
        mask = person.mask(still.size)
        left, top, width, height = cv2.boundingRect(mask)
        if person.polygons and height > MIN_CUTOUT_PX and width > 0.22 * height and mask.sum() > 0.4 * width * height:
            body = np.s_[top : top + height, left : left + width]
            found.append(np.dstack([image[body], 255 * mask[body]]))
    return found


def _paste(scene: Collage, colours: Array, alpha: Array, left: int, top: int, instance: int, behind: bool) -> None:
    rows, columns = scene.instances.shape
    y0, x0, y1, x1 = max(top, 0), max(left, 0), min(top + len(alpha), rows), min(left + alpha.shape[1], columns)
    if y0 >= y1 or x0 >= x1:
        return
    inside, target = np.s_[y0 - top : y1 - top, x0 - left : x1 - left], np.s_[y0:y1, x0:x1]
    alpha = alpha[inside] * (scene.instances[target] == 0) if behind else alpha[inside]
    scene.image[target] = cv2.blendLinear(colours[inside], scene.image[target], alpha, 1 - alpha)
    scene.instances[target][alpha > 0.5] = instance
