"""The paper's fusion, of better observations: this frame's rows, and the last frame's, carried by flow."""

from collections.abc import Mapping

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around, centres, rows_of, with_rows
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.model import Part
from pedbayes_ros.localisation.chains import link
from pedbayes_ros.localisation.gaussian import Gaussian, fuse
from pedbayes_ros.localisation.localiser import Localiser
from pedbayes_ros.localisation.observation import GUESSED_SIGMA, observe

# How far a carried row strays, as a share of the height: in any step, and in the square root of a second.
STEP_DRIFT, DRIFT = 0.004, 0.04
WIDTH_MEMORY_S = 0.15


class LocaliserThroughTime(Localiser):
    def __init__(self, errors: Mapping[str, Part], first_chain: int = 1) -> None:
        """`errors` holds the learnt errors of the rows, by detector."""
        self._errors, self._next_chain = errors, first_chain
        self._variance: Array = np.zeros((0, 2))  # of the previous candidates' rows

    def _refined(self, candidates: Detections, grey: Array) -> Detections:
        now = observe(candidates, self._errors[candidates.scene.detector])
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
        carried = Gaussian(rows_of(before) + links.flow[linked, 1:], earlier_variance[source] + drift)
        rows = rows_of(now.boxes)
        seen = Gaussian(rows[linked], self._variance[linked])
        fused = _fused_unless_it_jumps(seen, carried)
        is_guess = now.row_sigma_px[linked] >= GUESSED_SIGMA / 2 * now.boxes[linked, 3:]  # of which flow knows nothing
        rows[linked] = np.where(is_guess, seen.mean, fused.mean)
        self._variance[linked] = np.where(is_guess, seen.variance, fused.variance)

        sizes = now.boxes[:, 2:].copy()
        sizes[linked, 0] += np.exp(-elapsed_s / WIDTH_MEMORY_S) * (before[:, 2] - sizes[linked, 0])
        # Errors last from frame to frame, so the stated sigma stays that of one frame's observations.
        return now.replace(boxes=with_rows(around(centres(now.boxes), sizes), rows))


def _fused_unless_it_jumps(seen: Gaussian, carried: Gaussian) -> Gaussian:
    """A row that jumps is believed: the link may be wrong, or the person may have come out from cover."""
    unexplained = np.maximum((carried.mean - seen.mean) ** 2 / 4 - seen.variance, 0)
    return fuse(seen, Gaussian(carried.mean, carried.variance + unexplained))
