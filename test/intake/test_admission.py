import numpy as np
import pytest

from pedbayes_ros.core.scene import Status
from pedbayes_ros.intake.admission import Admission, AdmissionSettings, OutOfOrder

RNG = np.random.default_rng(0)


def noise(low=0, high=256, size=(120, 160)):
    return RNG.integers(low, high, (*size, 3), np.uint8)


@pytest.fixture
def admit():
    admission = Admission(AdmissionSettings())
    return lambda seconds, image=None: (
        admission.update(noise() if image is None else image, round(seconds * 1e9), None).scene
    )


@pytest.mark.parametrize("step_s", [0, -0.05, -0.5])
def test_a_repeated_or_late_frame_is_dropped_and_the_epoch_goes_on(admit, step_s):
    first = admit(10)
    with pytest.raises(OutOfOrder):
        admit(10 + step_s)
    assert admit(10.1).epoch == first.epoch


@pytest.mark.parametrize(("step_s", "resets"), [(4.9, False), (5.1, True), (-0.6, True), (-9, True)])
def test_a_jump_in_time_starts_an_epoch(admit, step_s, resets):
    first, second = admit(10), admit(10 + step_s)
    assert (second.epoch != first.epoch, second.time_s == 0) == (resets, resets)


def test_a_change_of_size_starts_an_epoch(admit):
    assert admit(1).epoch != admit(1.1, noise(size=(100, 160))).epoch


@pytest.mark.parametrize("levels", [(0, 1), (0, 6), (14, 19), (255, 256), (232, 238)])
def test_a_black_or_saturated_picture_is_blind(admit, street, levels):
    assert admit(1, noise(*levels)).status == Status.BLIND
    assert admit(1.1, street.picture()).status == Status.NO_CALIBRATION


def test_identical_bytes_for_two_seconds_are_blind_but_sensor_noise_is_not(admit, street):
    still = street.picture()
    assert [admit(1 + n, still).status == Status.BLIND for n in range(4)] == [False, False, True, True]
    assert not any(admit(5 + n, street.picture()).status == Status.BLIND for n in range(4))


def test_a_setting_says_that_identical_frames_are_normal_but_a_covered_lens_stays_blind(street):
    admission, still = Admission(AdmissionSettings(allow_identical_frames=True)), street.picture()
    assert not any(admission.update(still, n * 10**9, None).scene.status == Status.BLIND for n in range(9))
    assert admission.update(0 * still, 10**10, None).scene.status == Status.BLIND
