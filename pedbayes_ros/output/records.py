"""Detections as users get them: plain Python values, in the camera's own pixels and axes, under the messages' names."""

from typing import Any

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.people import People


def records(detections: Detections) -> list[dict[str, Any]]:
    view, axes = detections.scene.view, detections.scene.to_header.rotation.T
    columns = dict(zip(("left", "top", "width", "height"), view.boxes_in_source(detections.boxes).T, strict=True))
    columns["head_sigma_px"], columns["feet_sigma_px"] = detections.row_sigma_px.T / view.scale
    for name in ("truncated", "score", "probability", "id", "seconds_since_seen"):
        columns[name] = getattr(detections, name)
    for name in ("position", "velocity"):
        vectors, covariances = getattr(detections, name), getattr(detections, f"{name}_covariance").reshape(-1, 9)
        known = columns[f"has_{name}"] = np.isfinite(vectors).all(axis=1) & np.isfinite(covariances).all(axis=1)
        columns[name] = np.where(known[:, None], vectors, 0) @ axes
        columns[f"{name}_covariance"] = np.where(known[:, None], covariances, 0) @ np.kron(axes, axes)
    found = _rows(columns)
    evidence = {name: column.tolist() for name, column in detections.evidence.items()}
    for i, record in enumerate(found):
        record["evidence"] = [{"name": name, "log_ratio": ratios[i]} for name, ratios in evidence.items()]
    return found


def people_records(people: People) -> list[dict[str, Any]]:
    """In the world frame."""
    to_world = people.scene.to_world
    turn = to_world.rotation
    columns = {
        name: column
        for name, column in vars(people).items()
        if name not in ("scene", "boxes", "is_held", "lag_m", "unseen")
    }
    columns["position"], columns["velocity"] = to_world.to_parent(people.position), people.velocity @ turn.T
    for name in ("position_covariance", "velocity_covariance"):
        columns[name] = (turn @ columns[name] @ turn.T).reshape(-1, 9)
    return _rows(columns)


def unseen_points(people: People) -> list[list[float]]:
    """In the world frame."""
    return people.scene.to_world.to_parent(people.unseen).tolist()


def mot_row(frame: int, record: dict[str, Any]) -> list[float]:
    """Frame, id, box, probability and position; -1 stands for an id or a position that is not known."""
    box = [record[name] for name in ("left", "top", "width", "height")]
    position = record["position"] if record["has_position"] else [-1, -1, -1]
    return [frame, record["id"] or -1, *box, record["probability"], *position]


def _rows(columns: dict[str, Array]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*(c.tolist() for c in columns.values()), strict=True)]
