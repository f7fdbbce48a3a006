"""What a box says about distance, if the person in it is of typical height."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import feet
from pedbayes_ros.core.scene import Ground, Scene

BODY_HEIGHT_M = 1.75  # a box around a typical adult, shoes and stride included
SHORTEST_ADULT_M = 1.45
BODY_SIGMA = 0.05  # between one adult and the next
CROWD_SIGMA = 0.04  # between the mean box of one place or detector and the next
STANDING_ASPECT = 3.6  # a standing body's height over the width of its trunk or its legs


@dataclass(frozen=True, eq=False)
class Bodies:
    foot_rays: Array  # (N, 3)
    inverse_depths: Array  # of the feet
    heights_px: Array

    @classmethod
    def of(cls, boxes: Array, scene: Scene) -> "Bodies":
        """Solves head = foot - height * down along the picture's vertical, which holds for a pitched camera too."""
        soles = feet(boxes)
        # Beyond the border a lens model is guesswork, so a body that sticks out is measured on its part in view.
        tops = np.column_stack([soles[:, 0], np.maximum(boxes[:, 1], np.minimum(0, soles[:, 1] - 8))])
        ends = np.column_stack([soles[:, 0], np.minimum(soles[:, 1], np.maximum(scene.view.size[1], tops[:, 1] + 8))])
        top_rays, end_rays = np.split(scene.rays(np.vstack([tops, ends])), 2)
        per_px = (end_rays[:, 1] - top_rays[:, 1]) / np.maximum(ends[:, 1] - tops[:, 1], 1e-3)
        head = top_rays[:, 1] - per_px * (tops[:, 1] - boxes[:, 1])
        end_rays[:, 1] += per_px * (soles[:, 1] - ends[:, 1])
        down = scene.ground.down
        foreshortening = np.maximum(down[1] - head * down[2], 0.2)
        return cls(end_rays, np.maximum(end_rays[:, 1] - head, 1e-4) / foreshortening / BODY_HEIGHT_M, boxes[:, 3])

    def heights_m(self, ground: Ground) -> Array:
        """If they stand on that ground."""
        return BODY_HEIGHT_M * self.inverse_depths / np.maximum(self.foot_rays @ ground.plane, 1e-6)
