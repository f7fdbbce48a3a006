"""Kalman filters of a value and its rate, for many people and axes at once.

A state has the shape (people, axes, 5). Axes are independent, so each needs only the three entries of its covariance.
"""

import numpy as np

from pedbayes_ros.core.arrays import Array

VALUE, RATE, VARIANCE, COVARIANCE, RATE_VARIANCE = range(5)
TAIL_DEGREES = 6.0  # of the Student distribution that judges a measurement: boxes jump more often than a Gaussian says


def started(values: Array, variances: Array, rate_variances: Array) -> Array:
    zeros = np.zeros_like(values)
    return np.stack([values, zeros, variances, zeros, rate_variances + zeros], axis=-1)


def predicted(states: Array, elapsed_s: float, rate_variances: Array, memory_s: float) -> Array:
    """Rates fade to zero within `memory_s`, and their doubt grows to `rate_variances`, that of anybody's rate."""
    value, rate, variance, covariance, rate_variance = states.transpose(2, 0, 1)
    kept = np.exp(-elapsed_s / memory_s)
    travel_s, fresh = memory_s * (1 - kept), rate_variances * (1 - kept**2)
    columns = (
        value + travel_s * rate,
        kept * rate,
        variance + 2 * travel_s * covariance + travel_s**2 * (rate_variance + fresh / 3),
        kept * (covariance + travel_s * rate_variance) + travel_s * fresh / 2,
        kept**2 * rate_variance + fresh,
    )
    return np.stack(columns, axis=-1)


def corrected(states: Array, values: Array, variances: Array) -> Array:
    value, rate, variance, covariance, rate_variance = states.transpose(2, 0, 1)
    gain, rate_gain = variance / (variance + variances), covariance / (variance + variances)
    columns = (
        value + gain * (values - value),
        rate + rate_gain * (values - value),
        (1 - gain) * variance,
        (1 - gain) * covariance,
        rate_variance - rate_gain * covariance,
    )
    return np.stack(columns, axis=-1)


def log_ratio(misses: Array, variances: Array, anybody: Array) -> Array:
    """How much likelier `misses` are with `variances` than as the typical miss of a stranger, summed over the axes."""
    variances = np.minimum(variances, anybody)
    tail = (TAIL_DEGREES + 1) / 2 * np.log1p(misses**2 / variances / TAIL_DEGREES)
    return ((1 + np.log(anybody / variances)) / 2 - tail).sum(axis=-1)
