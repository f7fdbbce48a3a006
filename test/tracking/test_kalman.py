import numpy as np
import pytest

from pedbayes_ros.tracking import kalman


def test_it_agrees_with_the_filter_in_matrix_form():
    rng, memory_s, anybody = np.random.default_rng(0), 5.0, 4.0
    states = kalman.started(np.zeros((1, 1)), np.ones((1, 1)), np.full((1, 1), anybody))
    mean, covariance = np.zeros(2), np.diag([1, anybody])
    for step_s, value, noise in rng.uniform(0.02, 0.3, (50, 3)):
        kept = np.exp(-step_s / memory_s)
        travel = memory_s * (1 - kept)
        move, wander = np.array([[1, travel], [0, kept]]), np.array([[travel**2 / 3, travel / 2], [travel / 2, 1]])
        mean, covariance = move @ mean, move @ covariance @ move.T + anybody * (1 - kept**2) * wander
        gain = covariance[0] / (covariance[0, 0] + noise)
        mean, covariance = mean + gain * (value - mean[0]), covariance - np.outer(gain, covariance[0])
        states = kalman.corrected(kalman.predicted(states, step_s, np.array(anybody), memory_s), value, noise)
    assert states[0, 0] == pytest.approx([*mean, *covariance[0], covariance[1, 1]])
