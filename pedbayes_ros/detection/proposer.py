"""What every source of candidates offers."""

from collections.abc import Sequence

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import Scene

MAX_CANDIDATES = 300


class Proposer:
    notes: Sequence[str] = ()  # what the user should know of how it runs
    problem = ""  # why its boxes cannot be right, with the remedy

    def update(self, frame: Frame, scene: Scene, outside: Array | None) -> Detections:
        """`outside` holds the `external` detector's rows: a box in the camera's pixels, and a score."""
        raise NotImplementedError

    def reset(self) -> None:
        """Some keep no state."""
