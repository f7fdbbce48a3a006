"""New scenes from a few masked photographs: people recoloured, moved, crowded, hidden and cut by the border."""

from dataclasses import dataclass

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.datasets.masked import MaskedImage

CLUTTER = 255  # in `instances`: something pasted that is nobody


@dataclass(eq=False)
class Collage:
    image: Array
    instances: Array
    boxes: Array  # row i is the whole body of instance i + 1, hidden parts included
    areas: Array  # of each whole body, in pixels
    unsure: Array  # boxes that may hold somebody unlabelled


class CollageMaker:
    def __init__(self, photos: list[MaskedImage], unsure: list[Array], rng: np.random.Generator) -> None:
        self._photos, self._unsure, self._rng = photos, unsure, rng
        self._cutouts = []
        for photo in photos:
            for box, mask in photo.people():
                left, top, width, height = box.astype(int)
                whole = 0.22 < width / height < 0.65 and mask.sum() > 0.4 * width * height
                if height > 130 and whole:
                    self._cutouts.append(np.dstack([photo.image, 255 * mask])[top : top + height, left : left + width])

    def make(self) -> Collage:
        scene = self._backdrop()
        for _ in range(self._rng.integers(0, 3)):
            self._paste_clutter(scene)
        for _ in range(self._rng.integers(0, 6)):
            self._paste_person(scene)
        for _ in range(self._rng.integers(0, 3)):
            self._paste_clutter(scene)
        if len(scene.boxes) and self._rng.random() < 0.35:
            self._cut(scene)
        scene.image = self._degrade(scene.image)
        return scene

    def _backdrop(self) -> Collage:
        """A photograph, resized and tilted. One in four is turned over, which leaves new shapes and nobody upright."""
        rng = self._rng
        index = rng.integers(len(self._photos))
        photo, unsure = self._photos[index], self._unsure[index].copy()
        image, instances = photo.image, photo.instances
        zoom = np.exp(rng.uniform(np.log(0.17), np.log(0.65))) * np.array([rng.uniform(0.85, 1.15), 1])
        image = cv2.resize(image, None, fx=zoom[0], fy=zoom[1], interpolation=cv2.INTER_AREA)
        size = image.shape[1::-1]
        instances = cv2.resize(instances, size, interpolation=cv2.INTER_NEAREST_EXACT)
        unsure *= np.tile(zoom, 2)
        if rng.random() < 0.25:
            image = np.ascontiguousarray(np.rot90(image, rng.integers(1, 4)))
            return Collage(image, np.zeros(image.shape[:2], np.uint8), np.zeros((0, 4)), np.zeros(0), unsure[:0])
        # People fill these photographs, so a margin keeps most crops of them inside the picture.
        margin = (np.array([0.15, 0.3]) * size[1] * (rng.random() < 0.85)).astype(int)
        tilt: Array = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.normal(0, 2), 1)
        tilt[:, 2] += margin
        unsure[:, :2] += margin
        size = size[0] + 2 * margin[0], size[1] + 2 * margin[1]
        surround = cv2.resize(self._photos[rng.integers(len(self._photos))].image[::-1], size)
        border = cv2.BORDER_TRANSPARENT if rng.random() < 0.6 else cv2.BORDER_REPLICATE
        image = cv2.warpAffine(image, tilt, size, surround, borderMode=border)
        instances = cv2.warpAffine(instances, tilt, size, flags=cv2.INTER_NEAREST)
        masks = [(instances == n).astype(np.uint8) for n in range(1, instances.max() + 1)]
        boxes = np.array([cv2.boundingRect(mask) for mask in masks], float).reshape(-1, 4) + np.array(
            [0, 0, 1e-3, 1e-3]
        )
        for (left, top, width, height), mask in zip(boxes.astype(int), masks, strict=True):
            if height > 8 and rng.random() < 0.5:
                body = np.s_[top : top + height, left : left + width]
                cv2.copyTo(self._redress(image[body]), mask[body], image[body])
        return Collage(image, instances, boxes, np.array([mask.sum() + 1.0 for mask in masks]), unsure)

    def _redress(self, body: Array) -> Array:
        """Other colours for the top and the trousers."""
        rng, body = self._rng, body.copy()
        neck, waist = int(0.15 * len(body)), int(rng.uniform(0.45, 0.7) * len(body))
        for garment in (body[neck:waist], body[waist:]):
            if rng.random() < 0.7:
                gain = np.exp(rng.uniform(-1.6, 0.3))
                colour = rng.choice([0, rng.uniform(0, 220) * max(1 - gain, 0)]) + rng.normal(0, rng.choice([4, 25]), 3)
                garment[:] = cv2.transform(garment, np.column_stack([gain * np.eye(3)[rng.permutation(3)], colour]))
        return (
            cv2.convertScaleAbs(body, alpha=rng.uniform(0.1, 0.5)) if rng.random() < 0.12 else body
        )  # against the light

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
        colours = self._redress(np.ascontiguousarray(cutout[..., :3]))
        _paste(scene, colours, cutout[..., 3] / np.float32(255), left, top, len(scene.boxes), behind)

    def _paste_clutter(self, scene: Collage) -> None:
        """A post, a board or a blob, so that a pasted edge alone does not mean a person."""
        rng, (rows, columns) = self._rng, scene.instances.shape
        height = int(np.exp(rng.uniform(np.log(20), np.log(max(0.8 * rows, 21)))))
        width = max(int(min(height * np.exp(rng.uniform(-2.5, 0.3)), 70)), 3)
        source = self._photos[rng.integers(len(self._photos))].image
        y, x = rng.integers(len(source) - 60), rng.integers(source.shape[1] - 60)
        texture = self._redress(cv2.resize(source[y : y + rng.integers(8, 60), x : x + 60], (width, height)))
        alpha: Array = np.ones((height, width), np.float32)
        if rng.random() < 0.5:
            corners = cv2.convexHull((rng.random((rng.integers(4, 14), 2)) * (width, height)).astype(np.int32))
            alpha = cv2.blur(cv2.fillConvexPoly(0 * alpha, corners, (1.0,)), (2, 2))
        left, top = rng.integers(columns) - width // 2, rng.integers(rows) - height // 2
        _paste(scene, texture, alpha, int(left), int(top), CLUTTER, behind=rng.random() < 0.5)

    def _cut(self, scene: Collage) -> None:
        """Moves one border of the picture into somebody."""
        left, top, width, height = scene.boxes[self._rng.integers(len(scene.boxes))]
        window = np.array([0, 0, *scene.instances.shape[::-1]])
        side, share = self._rng.choice(4, p=[0.08, 0.52, 0.08, 0.32]), self._rng.uniform(0.05, 0.6)
        line = (left, top)[side % 2] + (width, height)[side % 2] * (share if side < 2 else 1 - share)
        window[side] = np.clip(line, 0, window[2 + side % 2])
        if min(window[2:] - window[:2]) > 32:
            part = np.s_[window[1] : window[3], window[0] : window[2]]
            scene.image, scene.instances = scene.image[part], scene.instances[part]
            scene.boxes[:, :2] -= window[:2]
            scene.unsure[:, :2] -= window[:2]

    def _degrade(self, image: Array) -> Array:
        """What other cameras and other light do to a picture."""
        rng = self._rng
        saturation = rng.choice([0, rng.uniform(0.3, 1.5)], p=[0.12, 0.88])
        mix = saturation * np.eye(3) + (1 - saturation) / 3
        gain = np.exp(rng.normal(0, 0.3) + (saturation > 0) * rng.normal(0, 0.08, (3, 1)))
        image = cv2.transform(np.ascontiguousarray(image), np.column_stack([gain * mix, np.full(3, rng.normal(0, 12))]))
        image = cv2.LUT(image, (255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0.05, 0.38))).astype(np.uint8))
        if rng.random() < 0.5:
            blurred = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.4, 1.3), sigmaY=rng.uniform(0.4, 1.0))
            image = blurred if rng.random() < 0.75 else cv2.addWeighted(image, 2, blurred, -1, 0)
        if rng.random() < 0.3:
            noise = rng.standard_normal(image.shape, np.float32) * np.float32(rng.uniform(1, 7))
            image = cv2.add(image, noise, dtype=cv2.CV_8U)
        if rng.random() < 0.5:
            packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 95))])[1]
            image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
        return image


def _paste(scene: Collage, colours: Array, alpha: Array, left: int, top: int, instance: int, behind: bool) -> None:
    rows, columns = scene.instances.shape
    y0, x0, y1, x1 = max(top, 0), max(left, 0), min(top + len(alpha), rows), min(left + alpha.shape[1], columns)
    if y0 >= y1 or x0 >= x1:
        return
    inside, target = np.s_[y0 - top : y1 - top, x0 - left : x1 - left], np.s_[y0:y1, x0:x1]
    alpha = alpha[inside] * (scene.instances[target] == 0) if behind else alpha[inside]
    scene.image[target] = cv2.blendLinear(colours[inside], scene.image[target], alpha, 1 - alpha)
    scene.instances[target][alpha > 0.5] = instance
