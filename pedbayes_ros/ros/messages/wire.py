"""Other processes' messages as they arrive: bytes, which are read only if they are needed, and may be damaged."""

import struct
from dataclasses import dataclass
from typing import Any

from rclpy.serialization import deserialize_message

from pedbayes_ros.core.errors import InputError

DAMAGED = "a message is cut off or damaged: check the bag or the bridge that sends it"


@dataclass(frozen=True, eq=False)
class Delivery:
    raw: bytes
    arrived_ns: int  # by the system's clock

    @property
    def stamp_ns(self) -> int:
        return stamp_of_serialised(self.raw)


def stamp_of_serialised(raw: bytes) -> int:
    """The header's stamp, from a message's CDR bytes."""
    if len(raw) < 12:
        raise InputError(DAMAGED)
    seconds, nanoseconds = struct.unpack_from("<iI" if raw[1] & 1 else ">iI", raw, 4)
    return int(seconds * 10**9 + nanoseconds)


def parse(raw: bytes, kind: Any) -> Any:
    try:
        return deserialize_message(raw, kind)
    except (RuntimeError, UnicodeDecodeError, MemoryError):
        raise InputError(DAMAGED) from None
