from dataclasses import replace

import cv2
import numpy as np
import pytest
from street import INFO, SIZE, K, Person

from pedbayes_ros.core.errors import InputError

P = (400.0, 0, 309.5, 0, 0, 400.0, 249.5, 0, 0, 0, 1, 0)
BARREL = (-0.28, 0.07, 0.001, -0.001, 0.0)


def intrinsics(info, size=SIZE, rectified=False):
    camera = info.camera(size, rectified)
    return pytest.approx((camera.fx, camera.fy, camera.cx, camera.cy))


@pytest.mark.parametrize(
    "k", [(0.0,) * 9, (1.0, 0, 0, 0, 1, 0, 0, 0, 1), (np.nan,) * 9, (*K[:2], np.nan, *K[3:]), (np.inf, *K[1:])]
)
def test_an_empty_calibration_is_refused_with_the_remedy(k):
    with pytest.raises(InputError, match="camera_calibration"):
        replace(INFO, k=k).camera(SIZE, False)


@pytest.mark.parametrize(("k", "rectified"), [((0.0,) * 9, False), (K, True)])
def test_p_is_used_and_nothing_is_undistorted_twice(k, rectified):
    info = replace(INFO, k=k, p=P, d=BARREL)
    assert intrinsics(info, rectified=rectified) == (400, 400, 310, 250)
    assert not any(info.camera(SIZE, rectified).distortion)


@pytest.mark.parametrize(
    ("change", "size", "expected"),
    [
        ({}, (1280, 960), (1000, 1000, 640, 480)),
        ({"binning": (2, 2)}, (320, 240), (250, 250, 160, 120)),
        ({"binning": (2, 1)}, (320, 480), (250, 500, 160, 240)),
        ({"roi": (100, 40, 400, 200)}, (400, 200), (500, 500, 220, 200)),
        ({"roi": (100, 40, 400, 200), "binning": (2, 2)}, (200, 100), (250, 250, 110, 100)),
    ],
)
def test_size_binning_and_roi_are_applied(change, size, expected):
    assert intrinsics(replace(INFO, **change), size) == expected


def test_another_aspect_ratio_is_refused():
    with pytest.raises(InputError, match=r"640x480.*1280x720"):
        INFO.camera((1280, 720), False)


@pytest.mark.parametrize(
    ("model", "d"),
    [
        ("plumb_bob", BARREL),
        ("rational_polynomial", (0.5, -0.1, 0, 0, 0.01, 0.8, 0.02, 0.01)),
        ("equidistant", (0.05, -0.02, 0.01, 0)),
    ],
)
def test_rays_are_right_up_to_the_border(model, d):
    rays = np.column_stack([np.random.default_rng(0).uniform(-1, 1, (200, 2)) * (0.72, 0.54), np.ones(200)])
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    pixels = project(rays[:, None], np.zeros(3), np.zeros(3), np.reshape(K, (3, 3)), np.array(d))[0][:, 0] + 0.5
    camera = replace(INFO, distortion_model=model, d=d).camera(SIZE, False)
    assert camera.rays(pixels) == pytest.approx(rays, abs=1e-3)


@pytest.mark.parametrize(("change", "cause"), [({"distortion_model": "omni"}, "'omni'"), ({"d": (np.nan,)}, "finite")])
def test_an_unknown_lens_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        replace(INFO, **change).camera(SIZE, False)


def test_an_equidistant_lens_without_coefficients_is_still_a_fisheye():
    camera = replace(INFO, distortion_model="equidistant", d=(0.0,) * 4).camera(SIZE, False)
    assert camera.rays(np.array([[620.0, 240]]))[0] == pytest.approx((np.tan(0.6), 0, 1), abs=1e-5)
    assert camera.pixels(np.array([[np.tan(0.6), 0]]))[0] == pytest.approx((620, 240), abs=1e-2)


@pytest.mark.parametrize("extra", [(0,) * 6, (0.001, 0, 0.002, 0, 0.01, 0)])
def test_plumb_bob_with_opencvs_fourteen_coefficients_is_read_as_meant(extra):
    d, rays = (7.57, 35.3, -0.0014, 0.0004, 119.6, 7.66, 33.1, 124.6, *extra), np.array([[0.5, 0.3, 1], [-0.2, 0.4, 1]])
    pixels = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), np.reshape(K, (3, 3)), np.array(d))[0][:, 0] + 0.5
    assert replace(INFO, d=d).camera(SIZE, False).rays(pixels) == pytest.approx(rays, abs=1e-3)


@pytest.mark.parametrize(("lens", "d"), [("equidistant", (-1.15, 0, 0, 0)), ("plumb_bob", (-1.0, 0, 0, 0, 0))])
def test_where_a_lens_model_folds_back_there_is_no_position_and_the_cause_is_named(shoot, lens, d):
    scene, middle, aside = (
        shoot(info=replace(INFO, distortion_model=lens, d=d)),
        Person("red", 0, 6),
        Person("dark", 3, 6),
    )
    result = [scene.frame(middle, aside) for _ in range(3)][-1]
    for found in (result.validated, result.tracked):
        assert np.isnan(found.position[scene.row(found, aside)]).all()
        assert found.position[scene.row(found, middle), 2] == pytest.approx(6, abs=0.8)
    assert len(result.people) == 2 and np.abs(result.people.position).max() < 15
    assert "folds back" in scene.pipeline.admission.lens_problem


@pytest.mark.parametrize("scale", [(0.5, 0.5), (6, 6), (2, 1.5), (0.8, 0.8), (1.325, 1)])
def test_the_k_of_another_resolution_is_refused(scale):
    k = np.reshape(K, (3, 3)) * np.array([*scale, 1])[:, None]
    with pytest.raises(InputError, match="K is of another resolution"):
        replace(INFO, k=tuple(k.ravel())).camera(SIZE, False)
