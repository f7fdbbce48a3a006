"""Estimates of image rows, and their Bayesian fusion."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros.core.arrays import Array

STANDARD_HEIGHT_PX = 96  # errors are learnt for a person of this height
NOT_OBSERVED = 1e12  # as a variance


@dataclass(frozen=True, eq=False)
class Gaussian:
    mean: Array
    variance: Array


def observation(rows: Array, heights_px: Array, error: Array) -> Gaussian:
    """Measured head and feet rows (N, 2; NaN for none), less their learnt bias (Klinger et al., Eq. 3-4).

    `error` holds the bias and the standard deviation, each for head and feet.
    """
    bias, sigma = error[:, None] * heights_px[:, None] / STANDARD_HEIGHT_PX
    seen = np.isfinite(rows)
    return Gaussian(np.where(seen, rows - bias, 0), np.where(seen, sigma**2, NOT_OBSERVED))


def fuse(a: Gaussian, b: Gaussian) -> Gaussian:
    """The product of two independent estimates (Eq. 5-6)."""
    variance = 1 / (1 / a.variance + 1 / b.variance)
    return Gaussian(variance * (a.mean / a.variance + b.mean / b.variance), variance)
