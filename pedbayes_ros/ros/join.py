"""Joins our own topics on exact stamps, and always gives the newest complete set."""

import struct
from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")
DEPTH = 30  # with 2 or 3, a slow node never sees a complete set


def stamp_of_serialised(raw: bytes) -> int:
    """The header's stamp, from a message's CDR bytes."""
    seconds, nanoseconds = struct.unpack_from("<iI" if raw[1] & 1 else ">iI", raw, 4)
    return int(seconds * 10**9 + nanoseconds)


class Join(Generic[T]):
    """Order is that of arrival, never of stamps, so a bag may loop."""

    def __init__(self, inputs: int) -> None:
        self._queues: list[deque[tuple[int, T]]] = [deque(maxlen=DEPTH) for _ in range(inputs)]

    def add(self, index: int, stamp_ns: int, message: T) -> None:
        self._queues[index].append((stamp_ns, message))

    def take(self) -> list[T] | None:
        """The newest set, if there is one. It leaves the queues, with all that arrived before it."""
        places = [{stamp: place for place, (stamp, _) in enumerate(queue)} for queue in self._queues]
        stamp = next((s for s, _ in reversed(self._queues[0]) if all(s in known for known in places)), None)
        if stamp is None:
            return None
        taken = [
            [queue.popleft() for _ in range(known[stamp] + 1)]
            for queue, known in zip(self._queues, places, strict=True)
        ]
        return [messages[-1][1] for messages in taken]
