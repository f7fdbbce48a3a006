"""Built from kernel/gaussians.cpp."""

from pedbayes_ros.core.arrays import Array

def mixtures(means: Array, covariances: Array, weights: Array, /) -> tuple[Array, Array]:
    """The means (N, K, D) and covariances of K mixtures, by `weights` (N, K, modes), of each row's modes."""

def fit(innovations: Array, covariances: Array, /) -> tuple[Array, Array, Array]:
    """Each innovation's chi-square, and its covariance's log determinant and inverse."""

def percentiles(densities: Array, shares: tuple[float, ...], /) -> Array:
    """For each share and each row: how many of its cells hold that share of its sum, with a fraction."""
