"""What one stage has measured of each candidate for a later one."""

from dataclasses import dataclass, field, fields, replace

import numpy as np

from pedbayes_ros.core.arrays import Array

DEPTH_SAMPLES = 12


@dataclass(frozen=True, eq=False)
class Cues:
    """A row for each candidate. NaN stands for "not measured", and an edge that meets it abstains."""

    is_carried: Array  # 1 if no HOG window proposed it, and 0 if one did
    belief: Array  # the log odds of a person that a believed detector states
    look: Array  # the second look's log odds of an upright person
    look_box: Array = field(metadata={"columns": 4})  # the whole body, as the second look finds it
    look_row_sigma: Array = field(metadata={"columns": 2})  # of its head and feet, as shares of the height
    near: Array  # the near network's log odds, on a box that HOG and the second look found
    head: Array  # the probability that the top of what is visible is the head of an upright body
    on_ground: Array  # the probability that the bottom of what is visible is on the ground
    depths: Array = field(metadata={"columns": DEPTH_SAMPLES})  # a depth camera's, in the box, in rising order
    foreground: Array  # the share of the box
    threshold: Array  # the probability above which the validator accepts it

    @classmethod
    def unmeasured(cls, count: int) -> "Cues":
        return cls(*(row.repeat(count, axis=0) for row in _UNMEASURED_ROW))

    @property
    def is_whole(self) -> Array:
        """Upright, and in view from head to feet."""
        return (self.head > 0.5) & (self.on_ground > 0.5)

    def __getitem__(self, rows: Array | slice) -> "Cues":
        return Cues(*(column[rows] for column in vars(self).values()))

    def followed_by(self, other: "Cues") -> "Cues":
        return Cues(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def for_tracking(self) -> "Cues":
        """Only those that still matter once the network has spoken."""
        return replace(Cues.unmeasured(len(self.head)), head=self.head, on_ground=self.on_ground, depths=self.depths)

    def columns(self) -> dict[str, Array]:
        """Views of the single columns, under the names that messages give them."""
        found = {}
        for name, table in vars(self).items():
            if table.ndim == 1:
                found[name] = table
            else:
                found |= {f"{name}_{i}": column for i, column in enumerate(table.T)}
        return found


_UNMEASURED_ROW = [np.full((1, *cue.metadata.values()), np.nan) for cue in fields(Cues)]
