"""Training pictures: stills framed as a robot's camera might see them, alone or tiled so that people are small."""

import itertools

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.datasets.still import Still
from pedbayes_ros.detection.coding import TRAINING_SIZE
from pedbayes_ros.training.person import labels, pasting
from pedbayes_ros.training.person.augmentation import through_a_lens
from pedbayes_ros.training.person.framing import framing, turn, warped

LONGEST_SIDE_PX, SMALL_HEIGHT_PX, MOST_ROWS = 512, 280, 64
TILINGS, TILING_ODDS = ((1, 1), (2, 1), (2, 2), (3, 2), (3, 3)), (0.40, 0.10, 0.25, 0.13, 0.12)


class Examples:
    """Example n is always the same. The stills are kept shrunk, as JPEG."""

    def __init__(self, stills: list[Still]) -> None:
        self._packed, self._rows, self._cutouts, is_small = [], [], [], []
        for still in stills:
            image, zoom = still.image(), min(LONGEST_SIDE_PX / max(still.size), 1)
            small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
            self._packed.append(cv2.imencode(".jpg", small)[1])
            self._rows.append(labels.rows_of(still, zoom))
            self._cutouts += list(pasting.cutouts(still, image))
            is_small.append(len(small) < SMALL_HEIGHT_PX)
        is_empty, odds = np.array([not len(rows) for rows in self._rows]), np.array([one.weight for one in stills])
        self._empty = np.flatnonzero(is_empty)
        odds_as_a_whole = odds * np.where(is_small, 0.3, 1) * np.where(is_empty, 2.5, 1)
        self._as_a_tile, self._as_a_whole = odds / odds.sum(), odds_as_a_whole / odds_as_a_whole.sum()

    def __getitem__(self, number: int) -> tuple[Array, Array]:
        """A picture, and its rows of labels, padded with zeros."""
        rng = np.random.default_rng(number)
        tiling = TILINGS[rng.choice(len(TILINGS), p=TILING_ODDS)]
        odds = self._as_a_whole if tiling == (1, 1) else self._as_a_tile
        columns, rows = (_cuts(count, side, rng) for count, side in zip(tiling, TRAINING_SIZE, strict=True))
        picture, found = np.empty((*TRAINING_SIZE[::-1], 3), np.uint8), []
        for (left, right), (top, bottom) in itertools.product(columns, rows):
            size = np.array([right - left, bottom - top])
            picture[top:bottom, left:right], own = self._tile(rng.choice(len(odds), p=odds), size, rng)
            found.append(own + np.array([left, top, left, top, 0, 0, 0, top, top]))
        people = np.vstack(found)
        people = people[np.argsort(-people[:, labels.WANTED], kind="stable")][:MOST_ROWS]
        return through_a_lens(picture, rng), np.pad(people, ((0, MOST_ROWS - len(people)), (0, 0))).astype(np.float32)

    def _image(self, index: int) -> Array:
        return np.asarray(cv2.imdecode(self._packed[index], cv2.IMREAD_COLOR))

    def _tile(self, index: int, size: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        image = self._image(index)
        zoom, centre, angle = framing(np.array(image.shape[1::-1]), self._rows[index], size, rng)
        stretch = np.exp(rng.normal(0, 0.07))
        linear = np.diag([zoom * stretch * rng.choice([-1, 1]), zoom / stretch]) @ turn(angle)
        shift = size / 2 - linear @ centre
        source, step = (cv2.pyrDown(image), 2) if zoom < 0.55 else (image, 1)
        warp = np.column_stack([linear * step, shift + linear.sum(axis=1) / 2 - 0.5])
        pixels = cv2.warpAffine(source, warp, size.tolist(), borderValue=(int(rng.integers(40, 200)),) * 3)
        rows = warped(self._rows[index], linear, shift, size, is_toppled=abs(angle) > 0.5)
        if not self._cutouts:
            return pixels, rows
        body = self._cutouts[rng.integers(len(self._cutouts))]
        if rng.random() < (0.06 if len(rows) else 0.3):
            return pixels, pasting.paste(pixels, rows, body, rng)
        if not len(rows) and len(self._empty) and rng.random() < 0.3:
            pasting.paste(pixels, rows, pasting.decoy(body, self._image(int(rng.choice(self._empty))), rng), rng)
        return pixels, rows


def _cuts(count: int, side_px: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Where each of that many tiles begins and ends."""
    cuts = np.r_[0, np.arange(1, count) + rng.uniform(-0.3, 0.3, count - 1), count] * side_px / count
    return list(itertools.pairwise(cuts.round().astype(int).tolist()))
