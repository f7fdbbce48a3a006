"""What is kept of one person."""

from dataclasses import dataclass, field

import numpy as np

from pedbayes_ros.appearance.appearance import Likeness, View
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.tracking.existence import POSSIBLE
from pedbayes_ros.tracking.filter import Beliefs

NEAR_M = 3.0  # within which somebody who is not seen is held
LEAST_SPEED_M_S = 0.25  # of somebody who moves
WELL_PLACED_M = 0.6  # somebody whose sideways sigma is larger must be recognised, and not just followed
INDEPENDENT_S, MOST_INDEPENDENT = 0.5, 2.0  # views of one person that are closer in time say the same


@dataclass(eq=False)
class Resemblance:
    """How like somebody known a track has looked so far."""

    total: float = 0.0
    weight: float = 0.0
    first_s: float | None = None

    def add(self, log_ratio: float, view: View, time_s: float) -> float:
        """Gives the log ratio of all the views together. Those that show more, and to the ISM too, count for more."""
        witnesses = 1 if view.features is None else 2
        weight = witnesses * float(view.histogram.sum()) ** 2 + 1e-3
        self.total, self.weight = self.total + weight * log_ratio, self.weight + weight
        self.first_s = time_s if self.first_s is None else self.first_s
        independent_views = min(1 + (time_s - self.first_s) / INDEPENDENT_S, MOST_INDEPENDENT)
        return self.total / self.weight * independent_views**0.5


@dataclass(eq=False)
class Track:
    belief: Beliefs
    scale_variance: float  # of the log of all its lengths together
    nearest_share: float  # of its range: the nearest that is open
    born_s: float
    likeness: Likeness = field(default_factory=Likeness)
    id: int = 0  # 0 until it is confirmed
    is_confirmed: bool = False  # also of a held place whose id has gone to somebody who looks like them
    confirmation: float = 0.0  # the sum of its sightings' log odds
    existence: float = 0.0  # as log odds
    box: Array = field(default_factory=lambda: np.zeros(4))  # where it is expected in this frame
    place: Array = field(default_factory=lambda: np.zeros(3))
    way_on: Array = field(default_factory=lambda: np.zeros(3))  # from there, which they may have gone unseen
    has_walked_out: bool = False  # at the picture's side
    sideways_sigma_m: float = 0.0
    is_near: bool = False  # both this place, and the one at which they were last seen
    resemblances: dict[int, Resemblance] = field(default_factory=dict)  # to lost people, by their ids
    # Of its last sighting.
    seen_s: float = 0.0
    last_place: Array = field(default_factory=lambda: np.zeros(3))
    sighting: float = 0.0  # its log odds
    score: float = 0.0
    row_sigma_px: Array = field(default_factory=lambda: np.zeros(2))
    shape: Array = field(default_factory=lambda: np.ones(2))  # of its box
    is_whole: bool = True
    is_upright: bool = True
    height_m: float = 0.0  # when they were last seen whole

    @property
    def is_validated(self) -> bool:
        return self.sighting > 0

    @property
    def is_well_placed(self) -> bool:
        return self.sideways_sigma_m < WELL_PLACED_M

    def may_be_held(self, time_s: float) -> bool:
        """No place is free before it has been empty for a second."""
        return self.is_confirmed and self.is_near and (self.existence > POSSIBLE or time_s - self.seen_s < 1)

    def take_over(self, known: "Track") -> None:
        self.id, self.born_s, self.likeness, self.resemblances = known.id, known.born_s, known.likeness, {}
        known.id = 0


def beliefs_of(tracks: list[Track]) -> Beliefs:
    return Beliefs.stack([track.belief for track in tracks])
