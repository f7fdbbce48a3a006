"""Joins our own topics on exact stamps, and always gives the newest complete set."""

import threading
from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")
DEPTH = 30  # with 2 or 3, a slow node never sees a complete set


class Join(Generic[T]):
    """Order is that of arrival, never of stamps, so a bag may loop. One thread may add while another takes."""

    def __init__(self, inputs: int) -> None:
        self._queues: list[deque[tuple[int, T]]] = [deque(maxlen=DEPTH) for _ in range(inputs)]
        self._lock = threading.Lock()

    def add(self, index: int, stamp_ns: int, message: T) -> bool:
        """Whether that has completed a set."""
        with self._lock:
            self._queues[index].append((stamp_ns, message))
            return all(any(stamp == stamp_ns for stamp, _ in queue) for queue in self._queues)

    def take(self) -> list[T] | None:
        """The newest set, if there is one. It leaves the queues, with all that arrived before it."""
        with self._lock:
            places = [{stamp: place for place, (stamp, _) in enumerate(queue)} for queue in self._queues]
            complete = [stamp for stamp, _ in self._queues[0] if all(stamp in known for known in places)]
            if not complete:
                return None
            found = []
            for queue, known in zip(self._queues, places, strict=True):
                for _ in range(known[complete[-1]]):
                    queue.popleft()
                found.append(queue.popleft()[1])
            return found
