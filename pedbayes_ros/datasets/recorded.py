"""Our own results, from a bag in which their topics were recorded."""

from pathlib import Path
from typing import Any

import numpy as np

from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.bag_files import Bag
from pedbayes_ros.intake.detection_array import detections_in

KIND = "pedbayes_ros/msg/DetectionArray"


def read_recorded(path: Path, topic: str) -> dict[int, Detections]:
    """By stamp. `topic` is its name, or the end of that. Of a loop, the last lap stays."""
    bag = Bag(path)
    recorded = bag.topics_of(KIND)
    chosen = [name for name in recorded if f"/{name.lstrip('/')}".endswith(f"/{topic.strip('/')}")]
    if len(chosen) != 1:
        listed = f"{', '.join(recorded)}: pick one with --topic" if recorded else "none of our topics"
        raise InputError(f"{path} must hold one topic that ends in {topic}, and holds {listed}")
    results = (_as_published(message) for _, message in bag.messages(chosen[0]))
    return {found.scene.stamp_ns: found for found in results}


def _as_published(message: Any) -> Detections:
    found, rows = detections_in(message), message.detections
    axes = found.scene.view.axes
    for i, row in enumerate(rows):
        found.id[i], found.seconds_since_seen[i] = row.id, row.seconds_since_seen
        for name in ("position", "velocity"):
            if getattr(row, f"has_{name}"):
                vector, covariance = getattr(row, name), getattr(row, f"{name}_covariance")
                getattr(found, name)[i] = axes @ (vector.x, vector.y, vector.z)
                getattr(found, f"{name}_covariance")[i] = axes @ np.reshape(covariance, (3, 3)) @ axes.T
    return found
