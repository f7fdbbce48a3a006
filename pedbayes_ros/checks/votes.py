"""A verdict that rests on several frames, and lapses when they grow old."""

from collections import deque

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.scene import Scene

SPAN_S, LEAST_VOTES, MAJORITY = 3.0, 4, 0.75


class Votes:
    def __init__(self) -> None:
        self._votes, self._epoch = deque[tuple[float, bool]](), 0

    def update(self, votes: Array, scene: Scene) -> bool:
        """Whether most of the recent ones say yes."""
        while self._votes and (scene.epoch != self._epoch or scene.time_s - self._votes[0][0] > SPAN_S):
            self._votes.popleft()
        self._epoch = scene.epoch
        self._votes.extend((scene.time_s, vote) for vote in votes.tolist())
        return len(self._votes) >= LEAST_VOTES and sum(vote for _, vote in self._votes) > MAJORITY * len(self._votes)
