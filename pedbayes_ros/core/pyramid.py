"""An image at halving sizes, so that large people can be sampled without aliasing."""

import math

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array

UNSEEN = (128, 128, 128, 128)  # the colour of what lies beyond the border


class Pyramid:
    def __init__(self, image: Array) -> None:
        self.size = (image.shape[1], image.shape[0])
        self._octaves = [image]

    def octave(self, zoom: float) -> Array:
        """The smallest copy that still has the detail for that many output pixels an image pixel."""
        index = max(int(-math.log2(zoom)), 0)
        while len(self._octaves) <= index:
            height, width = self._octaves[-1].shape[:2]
            half = (max(width // 2, 2), max(height // 2, 2))
            self._octaves.append(cv2.resize(self._octaves[-1], half, interpolation=cv2.INTER_LINEAR))
        return self._octaves[index]

    def crop(self, x: float, y: float, zoom: float, size: tuple[int, int], border: int = cv2.BORDER_CONSTANT) -> Array:
        """A picture of `size`, centred on (x, y) and magnified by `zoom`."""
        source = self.octave(zoom)
        sx, sy = source.shape[1] / self.size[0], source.shape[0] / self.size[1]
        left, top = x - (size[0] - 1) / 2 / zoom, y - (size[1] - 1) / 2 / zoom
        warp = np.array([[sx / zoom, 0, left * sx - 0.5], [0, sy / zoom, top * sy - 0.5]])
        return cv2.warpAffine(source, warp, size, None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, border, UNSEEN)
