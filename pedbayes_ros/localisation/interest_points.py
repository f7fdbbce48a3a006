"""Head and feet rows from the flow of interest points, as printed in Klinger et al., Sec. 2.2."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.localisation.flow import flow_to

EXPANSION, SEARCH_SHARE = 1 / 3, 0.25
BINS, MAX_MAGNITUDE_PX = 10, 30.0
MIN_NEIGHBOURS, RADIUS_PX = 3, 20.0


def interest_point_rows(boxes: Array, before: Array | None, now: Array) -> Array:
    """Rows (N, 2) of head and feet; NaN where the flow does not part the person from the background."""
    corners = cv2.goodFeaturesToTrack(now, 3000, 0.005, 3) if before is not None and len(boxes) else None
    if before is None or corners is None:
        return np.full((len(boxes), 2), np.nan)
    points = corners.reshape(-1, 2).astype(float)
    magnitudes = np.linalg.norm(flow_to(points, before, now, 11), axis=1)
    points += 0.5  # boxes count from a pixel's corner
    return np.array([rows_in(box, points, magnitudes) for box in boxes])


def rows_in(box: Array, points: Array, magnitudes: Array) -> tuple[float, float]:
    left, top, width, height = box
    top, height = top - height * EXPANSION / 2, height * (1 + EXPANSION)
    depth = (points[:, 1] - top) / height
    inside = (points[:, 0] >= left) & (points[:, 0] <= left + width) & (depth >= 0) & (depth <= 1)
    inside &= (magnitudes < MAX_MAGNITUDE_PX) & (np.abs(depth - 0.5) >= 0.5 - SEARCH_SHARE)
    points, upper = points[inside], depth[inside] < 0.5
    kept = _foreground(magnitudes[inside])
    gaps_px = np.linalg.norm(points[kept, None] - points[kept], axis=2)
    kept[kept] = (gaps_px <= RADIUS_PX).sum(axis=1) - 1 > MIN_NEIGHBOURS
    head, feet = points[kept & upper, 1], points[kept & ~upper, 1]
    return head.min() if len(head) else np.nan, feet.max() if len(feet) else np.nan


def _foreground(magnitudes: Array) -> Array:
    """The vectors beyond the histogram's first peak, which is the background's. None if there is no second peak."""
    bins = (magnitudes * BINS / MAX_MAGNITUDE_PX).astype(int)
    slopes = np.diff(np.bincount(bins, minlength=BINS))
    falls = np.flatnonzero(slopes < 0)
    rises = np.flatnonzero(slopes > 0)
    valleys = rises[rises > falls[0]] if len(falls) else falls
    return bins > valleys[0] if len(valleys) else np.zeros(len(bins), bool)
