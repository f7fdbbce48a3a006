"""What is kept of each person."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import AXES, Array
from pedbayes_ros.core.people import POSTURES
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.core.table import Table, column
from pedbayes_ros.scene.state import POSITION, LinesOfSight, States
from pedbayes_ros.tracking.existence import LOST, POSSIBLE
from pedbayes_ros.tracking.filter import Beliefs
from pedbayes_ros.tracking.projection import boxes_of

NEAR_M = 3.0  # within which somebody who is not seen is held
LEAST_SPEED_M_S = 0.25  # of somebody who moves
WELL_PLACED_M = 0.6  # somebody whose sideways sigma is larger must be recognised, and not just followed
MISSED = -1


@dataclass(eq=False)
class Tracks(Table):
    beliefs: Beliefs
    states: States  # the two modes of each belief, merged
    likeness: Array  # a `Likeness` each
    resemblances: Array  # a dictionary each, of their `Resemblance` to lost people, by id
    scale_variance: Array  # of the log of all their lengths together
    nearest_share: Array  # of their range: the nearest that is open
    born_s: Array
    id: Array = column(fill=np.uint64(0))  # 0 until they are confirmed
    is_confirmed: Array = column(fill=False)  # also of a held place whose id has gone to somebody who looks like them
    confirmation: Array = column()  # the sum of their sightings' log odds
    existence: Array = column()  # as log odds
    is_target: Array = column(fill=False)
    lead: Array = column()  # log odds, by motion alone, of being the target. Somebody seen beside them is not
    resemblance: Array = column(2)  # to the target: a fading sum of log ratios, and that of their weights
    lag_m: Array = column()  # by which their ring has not yet followed their place away from the camera
    way_on: Array = column(AXES)  # from their place, which they may have gone unseen
    has_walked_out: Array = column(fill=False)  # at the picture's side
    # In this frame.
    row: Array = column(fill=MISSED)  # of their detection
    box: Array = column(4)  # where they are expected
    sideways_sigma_m: Array = column()
    is_near: Array = column(fill=False)  # both their place, and the one at which they were last seen
    # At their last sighting.
    seen_s: Array = column()
    last_place: Array = column(AXES)
    sighting: Array = column()  # its log odds
    score: Array = column()
    row_sigma_px: Array = column(2)
    shape: Array = column(2, fill=1.0)  # of their box
    postures: Array = column(len(POSTURES))  # their probabilities, as a fading mean
    is_whole: Array = column(fill=True)
    is_upright: Array = column(fill=True)
    height_m: Array = column()  # when they were last seen whole

    @property
    def place(self) -> Array:
        return self.states.mean[:, POSITION]

    @property
    def is_seen(self) -> Array:
        return self.row != MISSED

    @property
    def is_validated(self) -> Array:
        """In this frame."""
        return self.is_seen & (self.sighting > 0)

    @property
    def is_well_placed(self) -> Array:
        return self.sideways_sigma_m < WELL_PLACED_M

    def may_be_held(self, time_s: float) -> Array:
        """No place is free before it has been empty for a second."""
        return self.is_confirmed & self.is_near & ((self.existence > POSSIBLE) | (time_s - self.seen_s < 1))

    def believe(self, rows: Array | slice, beliefs: Beliefs) -> None:
        self.beliefs[rows], self.states[rows] = beliefs, beliefs.merged()

    def locate(self, scene: Scene) -> None:
        """Works out where the camera has each of them."""
        line, last = LinesOfSight.to(self.place, scene), LinesOfSight.to(self.last_place, scene)
        variances = np.einsum("ni,nij,nj->n", line.across, self.states.covariance[:, POSITION, POSITION], line.across)
        self.sideways_sigma_m, self.is_near = np.sqrt(variances), np.maximum(line.range_m, last.range_m) < NEAR_M
        self.box = boxes_of(self.states.mean, self.shape, scene)

    def hand_over(self, known: int, young: int, by_motion: float) -> None:
        """The young track turns out to be that known person, for which its motion alone gave those log odds."""
        for own in (self.id, self.born_s, self.likeness):
            own[young] = own[known]
        if not self.is_target[young]:
            by_motion = max(by_motion, 0) * (self.existence[known] > LOST)  # none, once their place was seen empty
            self.is_target[young], self.lead[young] = self.is_target[known], min(self.lead[known], by_motion)
        self.id[known], self.is_target[known], self.resemblances[young] = 0, False, {}
