"""An admitted picture, with the forms of it that several stages need, each made once."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.pose import Placement
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.core.scene import Scene


@dataclass(frozen=True, eq=False)
class Frame:
    image: Array  # 8-bit BGR, upright, and no larger than the working size
    scene: Scene  # as admitted; the detections' scene has the camera's motion and the ground too
    placement: Placement = field(default_factory=Placement)  # of the upright frame's axes
    depth: Array | None = None  # in metres, over the camera's own image
    depth_problem: str = ""  # why a depth camera has given none
    is_readable: bool = True  # a frame that is blind only in part still is

    @cached_property
    def grey(self) -> Array:
        return cv2.cvtColor(self.image, cv2.COLOR_BGR2GRAY)

    @cached_property
    def pyramid(self) -> Pyramid:
        return Pyramid(self.image)

    @cached_property
    def grey_pyramid(self) -> Pyramid:
        return Pyramid(self.grey)
