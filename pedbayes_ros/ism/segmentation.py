"""Top-down segmentation of a hypothesis, and the MDL choice among overlapping ones."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros import _kernels
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.ism.codebook import Matches
from pedbayes_ros.ism.features import RADIUS_SIGMAS
from pedbayes_ros.ism.occurrences import Hypothesis

PATCH_PX = 12
BODY_AREA = 0.2  # of a silhouette, over its height squared
MODEL_COST, FIT_SHARE = 0.1, 0.95  # kappa 1 and kappa 2


@dataclass(frozen=True, eq=False)
class Segmentation:
    """p(figure) on a window of a grid of cells; 0 wherever p(ground) is the larger."""

    window: tuple[slice, slice]
    figure: Array
    expected_cells: float


def segment(
    hypothesis: Hypothesis, matches: Matches, patch: Array, patches: Array, cell_px: float, size: tuple[int, int]
) -> Segmentation:
    """`patch` names each occurrence's row of `patches`, and `size` is the picture's."""
    x, y, height = np.divide(hypothesis.at, cell_px)
    limits = np.tile(np.ceil(np.divide(size, cell_px)), 2)
    corners = x - 0.32 * height, y - 0.6 * height, x + 0.32 * height, y + 0.6 * height
    left, top, right, bottom = np.clip(np.round(corners), 0, limits).astype(int).tolist()
    discs = matches.points[:, :3] * np.array([1, 1, RADIUS_SIGMAS]) / cell_px - (left, top, 0)
    order = np.argsort(hypothesis.feature, kind="stable")
    votes = hypothesis.feature[order], patch[hypothesis.occurrence[order]], hypothesis.weight[order]
    figure, ground = _kernels.paint(discs, *votes, patches, right - left, bottom - top)
    return Segmentation(
        np.s_[top:bottom, left:right],
        np.where(figure > ground, figure / (figure + ground + 1e-30), 0),
        BODY_AREA * height**2,
    )


def verify(segmentations: list[Segmentation], strengths: list[float]) -> list[tuple[int, float]]:
    """The hypotheses that shorten the picture's description, in the order taken, each with its saving.

    A pixel pays one hypothesis only. p(figure) is scaled by the hypothesis's `strength`, since it says nothing of
    how many votes there were.
    """
    shape = [max((s.window[axis].stop for s in segmentations), default=0) for axis in (0, 1)]
    free = np.ones(shape, bool)
    pay = [
        (s.figure > 0) * (1 - FIT_SHARE + FIT_SHARE * strength * s.figure) / s.expected_cells
        for s, strength in zip(segmentations, strengths, strict=True)
    ]

    def saving(i: int) -> float:
        return float((pay[i] * free[segmentations[i].window]).sum()) - MODEL_COST

    savings, taken = {i: saving(i) for i in range(len(pay))}, []
    while savings:
        best = max(savings, key=savings.__getitem__)
        known, savings[best] = savings[best], saving(best)
        if savings[best] <= 0:
            del savings[best]
        elif savings[best] >= known:  # savings only fall, so nobody else can beat it
            taken.append((best, savings.pop(best)))
            free[segmentations[best].window] &= pay[best] == 0
    return taken
