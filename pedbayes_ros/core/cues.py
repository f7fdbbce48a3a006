"""What one stage has measured of each candidate for a later one."""

from dataclasses import dataclass, fields

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.table import Table


@dataclass(frozen=True, eq=False)
class Cues(Table):
    """A row for each candidate. NaN stands for "not measured", and an edge that meets it abstains."""

    network: Array  # the person network's score, from 0 to 1
    hog: Array  # HOG's score
    belief: Array  # the log odds of a person that another detector states
    upright: Array  # the probability that they stand or walk
    lying: Array  # the probability of that. Whoever neither stands nor lies sits
    on_ground: Array  # the probability that what is visible of them ends on the ground
    stature: Array  # how tall they would be if they stood, over the height of their box
    depth_m: Array  # a depth camera's reading of them
    foreground: Array  # the share of the box
    threshold: Array  # the probability above which the validator accepts it

    @classmethod
    def unmeasured(cls, count: int) -> "Cues":
        return cls(*np.full((len(fields(cls)), count), np.nan))

    @property
    def is_bare(self) -> Array:
        """Whether it is another detector's box, and not the person network's."""
        return np.isfinite(self.hog) | np.isfinite(self.belief)

    def for_tracking(self) -> "Cues":
        """Only those that still matter once the validator has spoken."""
        kept = {name: getattr(self, name) for name in ("upright", "lying", "stature", "depth_m", "threshold")}
        return Cues.unmeasured(len(self)).replace(**kept)
