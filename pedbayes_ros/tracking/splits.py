"""Close to the lens, a detector may split one person in two, a leg each. The half that is left over is nobody."""

import numpy as np

from pedbayes_ros.core.people import RADIUS_M
from pedbayes_ros.tracking.existence import POSSIBLE
from pedbayes_ros.tracking.track import Track


class Splits:
    """A track that starts inside somebody is a half of them, until the two have been clear of each other."""

    def reset(self) -> None:
        self._halves: list[tuple[Track, Track]] = []

    def update(self, seen: list[Track], time_s: float) -> None:
        started = [track for track in seen if track.born_s == time_s]
        near = [track for track in seen if track.is_confirmed and track.is_near]
        self._halves += [(old, new) for old in near for new in started if 0 < _apart_m(old, new) < RADIUS_M]
        self._halves = [pair for pair in self._halves if _apart_m(*pair) < 2 * RADIUS_M and set(pair) & set(seen)]
        for pair in self._halves:
            for whole, left_over in (pair, pair[::-1]):
                if whole in near and left_over not in seen:
                    left_over.existence = min(left_over.existence, POSSIBLE)


def _apart_m(one: Track, other: Track) -> float:
    return float(np.linalg.norm(one.place - other.place))
