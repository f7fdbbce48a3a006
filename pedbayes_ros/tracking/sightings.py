"""One frame's candidates, with all that the tracker observes of them."""

from dataclasses import dataclass, replace

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance, View
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import rows_of, with_rows
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.core.scene import GroundSource
from pedbayes_ros.scene.body import BODY_HEIGHT_M
from pedbayes_ros.scene.outline import FEET, HEAD, Outlines
from pedbayes_ros.scene.position import Placed
from pedbayes_ros.scene.state import HEIGHT, POSITION

WEAKEST = 0.1  # the probability of a candidate that may still continue a track
ROUGHEST = 0.25  # a doubtful box is a rough one, down to this probability


@dataclass(frozen=True, eq=False)
class Sightings:
    people: Detections
    placed: Placed  # each by itself
    outlines: Outlines  # as the filter takes them
    views: list[View]

    @classmethod
    def of(cls, picture: Pyramid, scored: Detections, appearance: Appearance) -> "Sightings":
        people = scored[(scored.probability > WEAKEST) | scored.is_accepted]
        placed = Placed.of(people)
        variances = placed.outlines.variances / people.probability.clip(ROUGHEST, 1)[:, None]
        bodies = _whole_bodies(people, placed)
        views = appearance.views(picture, bodies, bodies[people.is_accepted], ~placed.outlines.is_sprawled)
        return cls(people, placed, replace(placed.outlines, variances=variances), views)


def _whole_bodies(people: Detections, placed: Placed) -> Array:
    """Boxes from head to feet, so that legs are compared with legs. A row that is not seen follows from the range."""
    scene, is_unseen = people.scene, placed.outlines.bound[:, [HEAD, FEET]] != 0
    if not is_unseen.any():
        return people.boxes
    mean, down = placed.states.mean, scene.ground.down
    feet = scene.pose.own.from_parent(mean[:, POSITION])
    head = feet - mean[:, HEIGHT, None] * down
    if scene.ground.source == GroundSource.MOUNT:
        above_ground_m = (1 - feet @ scene.ground.plane) * scene.ground.camera_height_m
        feet = np.where(is_unseen[:, 1:], feet + above_ground_m[:, None] * down, feet)
    head = np.where(is_unseen[:, :1], feet - BODY_HEIGHT_M * down, head)
    rows = np.column_stack([scene.pixels(head)[:, 1], scene.pixels(feet)[:, 1]]).clip(-1e4, 1e4)
    return with_rows(people.boxes, np.where(is_unseen, rows, rows_of(people.boxes)))
