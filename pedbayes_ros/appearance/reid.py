"""A user's re-identification network, as one more likelihood ratio.

It needs no labels. Two people who are seen together are different, and a track that is seen again is the same. Their
similarities are taken as two Gaussians of one variance, so the log ratio is linear in the similarity.
"""

from collections import deque

import cv2
import numpy as np

from pedbayes_ros.appearance.likeness import Likeness, View
from pedbayes_ros.core.arrays import TINY, Array
from pedbayes_ros.core.boxes import clip
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import reading
from pedbayes_ros.detection.onnx_files import SCALINGS, TYPES, open_session, portrait
from pedbayes_ros.ism.instance import KEPT_VIEWS

USUAL_SIZE = (128, 256)  # for a network that takes any
KEPT_PAIRS, TRUSTED_PAIRS = 500, 10
LEAST_SEPARATION, CUT_PX = 0.02, 10


class ReidNetwork:
    def __init__(self, path: str) -> None:
        """A file does not say how its input is scaled. So each way is tried, on one person in several colours."""
        self._session = open_session(path, "reid_model")
        self._same, self._different = deque[float](maxlen=KEPT_PAIRS), deque[float](maxlen=KEPT_PAIRS)
        self._slope = self._middle = 0.0
        with reading(path, "re-identification network that takes one Nx3xHxW image, and gives one vector"):
            (self._input,) = self._session.get_inputs()
            sides = zip(self._input.shape[:1:-1], USUAL_SIZE, strict=True)
            self._size = width, height = tuple(side if isinstance(side, int) else usual for side, usual in sides)
            separations = {scaling: self._separation(scaling) for scaling in SCALINGS}
        self._scaling = max(separations, key=separations.__getitem__)
        if height <= width or not separations[self._scaling] > LEAST_SEPARATION:
            raise InputError(
                f"{path} is no re-identification network: it takes no upright picture, or tells no clothes apart"
            )

    def embedding(self, view: View) -> Array:
        left, top, width, height = clip(view.box[None], view.picture.size)[0].astype(int)
        return self._run(view.picture.octave(1)[top : top + height + 1, left : left + width + 1], self._scaling)

    def joined(self, log_ratio: float, likeness: Likeness, view: View) -> float:
        """That ratio with the network's. Both see the same clothes, so it counts for less as the network is trusted."""
        pairs = min(len(self._same), len(self._different))
        own = self._slope * (_similarity(likeness, view) - self._middle)
        return log_ratio + pairs / (pairs + TRUSTED_PAIRS) * (own - log_ratio / 2)

    def learn(self, likeness: Likeness, view: View, others: list[View]) -> None:
        if len(likeness.embeddings) > 2:  # its first views follow each other too closely
            self._same.append(_similarity(likeness, view))
        likeness.embeddings = (*likeness.embeddings, view.embedding)[-KEPT_VIEWS:]
        self._different.extend(_similarity(likeness, other) for other in others)
        if self._same and self._different:
            same, different = float(np.mean(self._same)), float(np.mean(self._different))
            self._middle = (same + different) / 2
            self._slope = float(max(same - different, 0) / (np.var(self._same) + np.var(self._different) + TINY))

    def _run(self, picture: Array, scaling: str) -> Array:
        image = SCALINGS[scaling](cv2.resize(picture, self._size).astype(np.float32)).transpose(2, 0, 1)
        batch = np.stack([image] * (self._input.shape[0] if isinstance(self._input.shape[0], int) else 1))
        (vectors,) = self._session.run(None, {self._input.name: batch.astype(TYPES.get(self._input.type, np.float32))})
        vector = vectors[0].reshape(max(vectors[0].shape)).astype(float)
        return vector / (np.linalg.norm(vector) + TINY)

    def _separation(self, scaling: str) -> float:
        """How much further apart other colours are than another cut of the same."""
        whole, cut = portrait(), np.s_[CUT_PX:, CUT_PX:]
        pictures = whole, whole[cut], ~whole, np.roll(whole, 1, axis=2)
        own, again, *others = (self._run(one, scaling) for one in pictures)
        return float(again @ own - np.mean(others @ own))


def _similarity(likeness: Likeness, view: View) -> float:
    mean = np.mean(likeness.embeddings, axis=0)
    return float(mean @ view.embedding / np.linalg.norm(mean))
