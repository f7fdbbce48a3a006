"""What a box says about distance, if the person in it is of typical height."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import TINY, Array
from pedbayes_ros.core.boxes import feet
from pedbayes_ros.core.scene import Ground, Scene

BODY_HEIGHT_M = 1.75  # a box around a typical adult, shoes and stride included
SHORTEST_ADULT_M = 1.45
BODY_SIGMA = 0.05  # between one adult and the next
BOX_SIGMA = 0.04  # between a box and its body, in height and in each row
CROWD_SIGMA = BOX_SIGMA  # between the mean box of one place or detector and the next
STANDING_ASPECT = 3.6  # a standing body's height over the width of its trunk or its legs


@dataclass(frozen=True, eq=False)
class Bodies:
    foot_rays: Array  # (N, 3)
    inverse_depths: Array  # of the feet

    @classmethod
    def of(cls, boxes: Array, scene: Scene) -> "Bodies":
        """Solves head = foot - height * down along the picture's vertical, which holds for a pitched camera too."""
        soles = feet(boxes)
        foot_rays, head_rays = scene.rays(soles), scene.rays(soles - boxes[:, 3:] * (0, 1))
        down, head = scene.ground.down, head_rays[:, 1]
        foreshortening = np.maximum(down[1] - head * down[2], 0.2)
        return cls(foot_rays, np.maximum(foot_rays[:, 1] - head, TINY) / foreshortening / BODY_HEIGHT_M)

    def heights_m(self, ground: Ground) -> Array:
        """If they stand on that ground."""
        return BODY_HEIGHT_M * self.inverse_depths / np.maximum(self.foot_rays @ ground.plane, TINY)
