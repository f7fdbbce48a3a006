"""The paper's fusion, of better observations: this frame's rows, and the last frame's, carried by flow."""

from collections.abc import Mapping

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import rows_of, with_rows
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.localisation.chains import link
from pedbayes_ros.localisation.gaussian import Gaussian, fuse, observation
from pedbayes_ros.localisation.localiser import Localiser

# How far a carried row strays, as a share of the height: in any step, and in the square root of a second.
STEP_DRIFT, DRIFT = 0.004, 0.04


class LocaliserThroughTime(Localiser):
    def __init__(self, errors: Mapping[str, Array], first_chain: int = 1) -> None:
        """`errors` holds the learnt errors of the rows, for each detector of bare boxes."""
        self._errors, self._next_chain = errors, first_chain
        self._variance: Array = np.zeros((0, 2))  # of the previous candidates' rows

    def _refined(self, candidates: Detections, grey: Array) -> Detections:
        now = without_bias(candidates, self._errors.get(candidates.scene.detector))
        now = now.replace(chain=self._next_chain + np.arange(len(now)))
        self._next_chain += len(now)
        previous, earlier_variance = self._previous, self._variance
        self._variance = now.row_sigma_px**2
        if not previous or self._grey is None:
            return now

        elapsed_s = max(now.scene.time_s - previous.scene.time_s, 1e-3)
        links = link(now.boxes, now.scene, grey, previous.boxes, previous.scene, self._grey)
        linked = links.predecessor >= 0
        source = links.predecessor[linked]
        before = previous.boxes[source]
        now.chain[linked] = previous.chain[source]

        drift = (STEP_DRIFT**2 + DRIFT**2 * elapsed_s) * before[:, 3:] ** 2
        carried = Gaussian(rows_of(before) + links.row_flow[linked], earlier_variance[source] + drift)
        rows = rows_of(now.boxes)
        seen = Gaussian(rows[linked], self._variance[linked])
        fused = _fused_unless_it_jumps(seen, carried)
        is_in_picture = (seen.mean > 0) & (seen.mean < now.scene.view.size[1])  # flow knows nothing of the others
        rows[linked] = np.where(is_in_picture, fused.mean, seen.mean)
        self._variance[linked] = np.where(is_in_picture, fused.variance, seen.variance)
        # Errors last from frame to frame, so the stated sigma stays that of one frame's observations.
        return now.replace(boxes=with_rows(now.boxes, rows))


def without_bias(candidates: Detections, error: Array | None) -> Detections:
    """The person network states its rows' errors itself. Another detector's are learnt."""
    if error is None:
        return candidates
    boxes, is_bare = candidates.boxes, candidates.cues.is_bare[:, None]
    seen = observation(rows_of(boxes), boxes[:, 3], error)
    sigma_px = np.maximum(candidates.row_sigma_px, is_bare * np.sqrt(seen.variance))
    return candidates.replace(boxes=np.where(is_bare, with_rows(boxes, seen.mean), boxes), row_sigma_px=sigma_px)


def _fused_unless_it_jumps(seen: Gaussian, carried: Gaussian) -> Gaussian:
    """A row that jumps is believed: the link may be wrong, or the person may have come out from cover."""
    unexplained = np.maximum((carried.mean - seen.mean) ** 2 / 4 - seen.variance, 0)
    return fuse(seen, Gaussian(carried.mean, carried.variance + unexplained))
