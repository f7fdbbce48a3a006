import cv2
import numpy as np
import pytest
from street import Person

from pedbayes_ros import _kernels
from pedbayes_ros.detection import hog

WIDTHS = pytest.mark.parametrize("lanes", [4, 8, 16])


@WIDTHS
@pytest.mark.skipif(not hasattr(cv2, "HOGDescriptor"), reason="OpenCV 5 has no HOGDescriptor to compare with")
def test_hog_scores_are_opencvs(street, model, lanes):
    image, weights = street.picture([Person("dark", 0, 8)])[100:356, 200:457].copy(), model.part("hog")["weights"]
    reference = cv2.HOGDescriptor()
    reference.setSVMDetector(weights)
    expected = np.reshape(reference.detect(image, -100, (8, 8), (0, 0))[1], (17, 25))
    found = _kernels.hog_scan(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), weights, (257, 256), (0, 0), (25, 17), lanes)
    # OpenCV approximates the gradient's angle.
    assert np.abs(found - expected).max() < 0.07 and np.abs(found - expected).mean() < 0.015 and expected.max() > 0


def test_a_group_is_the_weighted_mean_of_its_windows():
    boxes = np.array([[0, 0, 40, 100], [4, 0, 40, 100], [200, 0, 40, 100.0]])
    means, scores = hog.grouped(boxes, hog.THRESHOLD + np.array([3.0, 1.0, 2.0]))
    assert means[:, 0] == pytest.approx([1, 200]) and scores - hog.THRESHOLD == pytest.approx([3, 2])


def convolved(maps, kernel, bias, stride):
    border = len(kernel) // 2
    padded = np.pad(maps, ((0, 0), (border, border), (border, border), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, kernel.shape[:2], (1, 2))[:, ::stride, ::stride]
    if kernel.shape[2] == 1:
        return np.einsum("nyxcij,ijc->nyxc", windows, kernel[:, :, 0]) + bias
    return np.einsum("nyxcij,ijck->nyxk", windows, kernel) + bias


@WIDTHS
def test_a_network_of_dense_depthwise_and_added_layers_is_numpys(lanes):
    rng = np.random.default_rng(0)
    shapes = [(3, 3, 3, 48), (5, 5, 1, 48), (1, 1, 48, 48), (3, 3, 1, 48), (1, 1, 48, 48), (3, 3, 48, 16)]
    shapes.append((1, 1, 48, 16))
    wiring = np.array([(0, 2, 1, -1), (1, 1, 0, -1), (2, 1, 0, 1), (3, 2, 1, -1), (3, 1, 1, 4), (5, 1, 0, -1)])
    wiring = np.vstack([wiring, (4, 1, 0, -1)])  # a second head
    kernels, biases = [rng.normal(0, 0.2, shape) for shape in shapes], [rng.normal(size=s[3]) for s in shapes]
    network = _kernels.Network(kernels, biases, wiring, 16, lanes, in_bytes=False)
    for size in ((12, 20), (7, 3), (12, 20)):
        picture = rng.integers(0, 256, (*size, 3), np.uint8)
        maps = [(picture[None] - 120.0) / 70]
        for kernel, bias, (source, stride, relu, plus) in zip(kernels, biases, wiring, strict=True):
            found = convolved(maps[source], kernel, bias, stride).clip(0 if relu else -np.inf)
            zoom = found.shape[1] // maps[plus].shape[1]
            maps.append(found if plus < 0 else found + maps[plus].repeat(zoom, 1).repeat(zoom, 2))
        for found, expected in zip(network.run(picture, 120, 70), maps[-2:], strict=True):
            assert found == pytest.approx(expected[0], abs=1e-3)


@WIDTHS
@pytest.mark.parametrize("relu", [0, 1], ids=["signed inputs", "positive inputs"])
def test_in_eight_bits_a_layer_is_within_a_fiftieth(lanes, relu):
    rng = np.random.default_rng(1)
    kernels = [rng.normal(size=shape) for shape in ((1, 1, 3, 32), (3, 3, 32, 80))]
    layers = kernels, [np.zeros(32), np.ones(80)], np.array([(0, 1, relu, -1), (1, 2, 0, -1)]), 80, lanes
    picture = np.uint8(128 + rng.uniform(-1, 1, (13, 9, 3)) * np.geomspace(3, 127, 13)[:, None, None])
    network = _kernels.Network(*layers)
    (found,), (exact,) = network.run(picture, 128, 1), _kernels.Network(*layers, in_bytes=False).run(picture, 128, 1)
    errors = np.linalg.norm(found - exact, axis=2) / np.linalg.norm(exact, axis=2)
    assert errors.max() < 0.02 and errors.any() == ("8 bits" in network.path)


def test_a_stripes_histogram_sums_to_its_weights_and_overlaps_by_bhattacharyya():
    rng = np.random.default_rng(0)
    pixels, weights = rng.integers(0, 256, (2, 8, 5, 3), np.uint8), rng.random((2, 8, 5))
    found = _kernels.colour_histograms(pixels, weights, np.log1p(np.arange(256) / 60), 0.2, 4, 8, 5)
    assert found.sum(axis=(2, 3, 4)) == pytest.approx(weights.reshape(2, 4, -1).sum(axis=2), rel=1e-4)
    shares = found / found.sum(axis=(2, 3, 4), keepdims=True)
    overlap, shared = _kernels.colour_overlaps(shares[:1], 3 * shares[1:])
    assert (overlap.item(), shared.item()) == pytest.approx((np.sqrt(shares[0] * shares[1]).sum(), 4), rel=1e-4)


@pytest.mark.parametrize(
    ("shape", "wiring", "pictures"),
    [
        ((3, 3, 5, 16), (0, 1, 1, -1), (4, 4, 3)),
        ((3, 3, 3, 16), (0, 1, 1, -1), (0, 4, 3)),
        ((3, 3, 3, 16), (1, 1, 1, -1), (4, 4, 3)),
        ((3, 3, 3, 16), (0, 0, 1, -1), (4, 4, 3)),
        ((3, 3, 3, 16), (0, 1, 1, 0), (4, 4, 3)),
        ((1, 1, 16, 16), (0, 2, 1, 0), (4, 4, 16)),
        ((2, 2, 3, 16), (0, 1, 1, -1), (4, 4, 3)),
        ((3, 3, 3, 32), (0, 1, 1, -1), (4, 4, 3)),
    ],
    ids=["channels", "empty", "later map", "stride", "added channels", "added size", "even kernel", "head"],
)
def test_a_network_that_does_not_fit_together_is_refused(shape, wiring, pictures):
    with pytest.raises(ValueError):
        _kernels.Network([np.zeros(shape)], [np.zeros(shape[3])], np.array([wiring]), 16).run(np.zeros(pictures), 0, 1)


def test_the_scan_refuses_weights_of_the_wrong_shape():
    with pytest.raises(ValueError):
        _kernels.hog_scan(np.zeros((9, 9, 4), np.uint8), np.zeros(5), (9, 9), (0, 0), (1, 1))


@pytest.mark.parametrize(
    "call",
    [
        lambda: _kernels.paint(np.ones((1, 3)), [0], [0], [1], np.zeros((1, 0, 0)), 9, 9),
        lambda: _kernels.paint(np.zeros((1, 3)), [0], [0], [1], np.ones((1, 2, 2)), 9, 9),
        lambda: _kernels.paint(np.ones((1, 3)), [0], [0], [1], np.ones((1, 2, 2)), -1, 9),
        lambda: _kernels.hog_scan(np.zeros((9, 9, 4), np.uint8), np.zeros(3781), (9, 9), (0, 0), (2**30, 1)),
        lambda: _kernels.iou(np.zeros((2, 3)), np.zeros((2, 4))),
        lambda: _kernels.gaussian_fit(np.zeros((2, 4)), np.eye(4)),
        lambda: _kernels.mixtures(np.zeros((1, 2, 3)), np.zeros((1, 2, 3, 3)), np.zeros((1, 1, 3))),
        lambda: _kernels.percentiles(np.zeros((1, 0)), (0.5,)),
        lambda: _kernels.lines_of_sight(np.zeros((2, 2)), np.zeros(3), np.eye(3), 0),
        lambda: _kernels.cells_in_view(np.zeros((1, 4)), np.zeros(4), (2, 2), (9, 9), 0.1),
        lambda: _kernels.clip(np.zeros(4), (9, 9)),
        lambda: _kernels.group(np.zeros((2, 4)), np.zeros(1), 0.5, 0.5, 9),
    ],
)
def test_each_kernel_checks_its_arguments_shapes(call):
    with pytest.raises(ValueError):
        call()


def test_the_arithmetic_on_boxes():
    boxes = np.array([[-10, 0, 30, 20], [10, 10, 20, 40.0]])
    assert _kernels.intersection(boxes, boxes[1:]).tolist() == [[100], [800]]
    assert _kernels.iou(boxes, boxes[1:]).tolist() == [[100 / 1300], [1]]
    assert _kernels.clip(boxes, (25, 45)).tolist() == [[0, 0, 20, 20], [10, 10, 15, 35]]
    assert _kernels.near_border(boxes, (40, 54), (0, 0.1)).tolist() == [
        [True, True, False, False],
        [False] * 3 + [True],
    ]


def test_the_arithmetic_on_gaussians():
    rng = np.random.default_rng(0)
    means, roots = rng.normal(size=(3, 2, 4)), rng.normal(size=(3, 2, 4, 6))
    covariances = roots @ roots.swapaxes(-1, -2)
    chi2, log_determinants, inverses = _kernels.gaussian_fit(means, covariances)
    assert inverses == pytest.approx(np.linalg.inv(covariances))
    assert log_determinants == pytest.approx(np.linalg.slogdet(covariances)[1])
    assert chi2 == pytest.approx(np.einsum("nmi,nmij,nmj->nm", means, inverses, means))

    mean, covariance = _kernels.mixtures(means, covariances, np.tile([(1, 0), (0.5, 0.5)], (3, 1, 1)))
    assert mean[:, 0] == pytest.approx(means[:, 0]) and mean[:, 1] == pytest.approx(means.mean(axis=1))
    assert covariance[2, 1] == pytest.approx(covariances[2].mean(axis=0) + np.cov(means[2].T, bias=True))
    assert _kernels.percentiles([[0, 1, 3, 0], [0, 0, 0, 0]], (0.5,)) == pytest.approx(np.array([[7 / 3, 2]]))


def test_lines_of_sight_and_cover():
    bearing, range_m, rise, away, across = _kernels.lines_of_sight([[4, 5, 0]], [1, 1, 2], np.eye(3), 0.1)
    assert np.r_[np.tan(bearing), range_m, rise, away[0], across[0]] == pytest.approx(
        [0.75, 5, -2, 0.6, 0.8, 0, 0.8, -0.6, 0]
    )
    behind, nearer = [0, -10, 20, 40], [5, 10, 20, 40]
    free, inside = _kernels.cells_in_view([behind, nearer], [behind, nearer], (4, 2), (99, 99), 0.2)
    assert free[1].all() and free[0].tolist() == [[True, True]] * 2 + [[True, False]] * 2
    assert inside[0, :, 0].tolist() == [False, True, True, True]
