import cv2
import numpy as np
import pytest
from street import Person

from pedbayes_ros import _conv, _hog
from pedbayes_ros.detection.upright import hog

WIDTHS = pytest.mark.parametrize("lanes", [4, 8, 16])


@WIDTHS
@pytest.mark.skipif(not hasattr(cv2, "HOGDescriptor"), reason="OpenCV 5 has no HOGDescriptor to compare with")
def test_hog_scores_are_opencvs(street, model, lanes):
    image, weights = street.picture([Person("dark", 0, 8)])[100:356, 200:457].copy(), model.part("hog")["weights"]
    reference = cv2.HOGDescriptor()
    reference.setSVMDetector(weights)
    expected = np.reshape(reference.detect(image, -100, (8, 8), (0, 0))[1], (17, 25))
    found = _hog.scan(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), weights, (257, 256), (0, 0), (25, 17), lanes)
    # OpenCV approximates the gradient's angle.
    assert np.abs(found - expected).max() < 0.07 and np.abs(found - expected).mean() < 0.015 and expected.max() > 0


def test_a_band_of_rows_scores_as_in_the_whole_level(street, model):
    picture, weights = hog.bgra_pyramid(street.picture()), model.part("hog")["weights"]
    _, whole = hog.scan(picture, weights, [hog.Level(0.7, range(12))], -100)
    _, band = hog.scan(picture, weights, [hog.Level(0.7, range(4, 8))], -100)
    assert band == pytest.approx(whole.reshape(12, -1)[4:8].ravel(), abs=1e-4)


def test_a_group_is_the_weighted_mean_of_its_windows():
    boxes = np.array([[0, 0, 40, 100], [4, 0, 40, 100], [200, 0, 40, 100.0]])
    means, scores = hog.group(boxes, np.array([3.0, 1.0, 2.0]), 0, 0.3, 10)
    assert means[:, 0] == pytest.approx([1, 200]) and scores.tolist() == [3, 2]


@WIDTHS
@pytest.mark.parametrize("stride", [1, 2])
def test_the_convolution_is_numpys(lanes, stride):
    rng = np.random.default_rng(0)
    pictures, kernel, bias = (rng.normal(size=shape).astype(np.float32) for shape in ((3, 10, 5, 3), (3, 3, 3, 32), 32))
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(pictures, ((0, 0), (1, 1), (1, 1), (0, 0))), (3, 3), (1, 2)
    )
    expected = np.maximum(np.einsum("nyxcij,ijck->nyxk", windows[:, ::stride, ::stride], kernel) + bias, 0)
    assert _conv.forward(pictures, [kernel], [bias], [stride], lanes) == pytest.approx(expected, abs=1e-4)


def test_the_kernels_refuse_arrays_of_the_wrong_shape():
    with pytest.raises(ValueError):
        _hog.scan(np.zeros((9, 9, 4), np.uint8), np.zeros(5), (9, 9), (0, 0), (1, 1))
    with pytest.raises(ValueError):
        _conv.forward(np.zeros((1, 4, 4, 3)), [np.zeros((3, 3, 5, 16))], [np.zeros(16)], [1])
