"""Notices when Fast DDS goes on writing to the shared-memory port of a reader that was killed.

It tells that a reader is dead only if that was killed while it waited for a message, or handled one. Killed in between,
about once in 500 times, the reader seems alive for good. Its successor makes a new port of the same number, and we go
on filling the old one, so the successor hears nothing from us. Only a new process lets go of it.
"""

import re
from collections import deque
from pathlib import Path

CHECK_S, CHECKS = 2.0, 3  # a port that Fast DDS knows to be dead is let go well within that many
MAPS = Path("/proc/self/maps")
DELETED_PORT = re.compile(rb"(\d+) +(/dev/shm/fast\w+_port\d+) \(deleted\)")


class DeadPort(Exception):
    pass


class DeadPorts:
    def __init__(self) -> None:
        self._seen: deque[set[tuple[bytes, bytes]]] = deque(maxlen=CHECKS)

    def check(self) -> None:
        """Raises if one stays in our memory, while a new reader has its number."""
        mapped = MAPS.read_bytes().splitlines()
        deleted = [found.groups() for line in mapped if b"/dev/shm/" in line and (found := DELETED_PORT.search(line))]
        self._seen.append({(inode, path) for inode, path in deleted if _has_reader(path)})
        if len(self._seen) == CHECKS and set.intersection(*self._seen):
            raise DeadPort("Fast DDS still writes to a reader that was killed, so this process starts again")


def _has_reader(port: bytes) -> bool:
    return Path(f"{port.decode()}_el").exists()  # Fast DDS's exclusive lock
