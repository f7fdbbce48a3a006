"""How a fault in the inputs is told: to the log, to /diagnostics, by `pedbayes run` and by the library."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    kind: str
    text: str  # the cause, and the remedy
    is_error: bool = False
