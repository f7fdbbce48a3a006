import cv2
import numpy as np
import pytest
from cameras import blindness
from street import Person

from benchmarks.spoilers import HOPELESS, READABLE, SHOWING_NOTHING, noisy


@pytest.fixture(scope="module")
def picture(street):
    return street.picture([Person("dark", -1.5, 6), Person("red", 1, 4)])


def as_jpeg(image):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1], cv2.IMREAD_COLOR)


@pytest.mark.parametrize("kind", SHOWING_NOTHING)
@pytest.mark.parametrize("size", [(320, 240), (640, 480), (988, 556)], ids=str)
def test_a_picture_that_shows_nothing_is_blind_raw_and_compressed(picture, kind, size):
    spoilt = cv2.resize(SHOWING_NOTHING[kind](picture), size)
    assert blindness(spoilt) and blindness(as_jpeg(spoilt))


@pytest.mark.parametrize("kind", READABLE)
def test_a_dim_foggy_noisy_or_smeared_picture_is_read(picture, kind):
    assert blindness(READABLE[kind](picture)) == ""


@pytest.mark.parametrize(
    ("kind", "cause"), [("night", "too dark"), ("35 px of blur", "too blurred"), ("out of focus", "too blurred")]
)
def test_a_hopeless_picture_is_blind_with_its_cause(picture, kind, cause):
    assert cause in blindness(HOPELESS[kind](picture))


@pytest.mark.parametrize("level", range(0, 256, 51))
@pytest.mark.parametrize("sigma", [0, 2, 20])
def test_a_flat_picture_is_blind_at_any_brightness(level, sigma):
    assert blindness(noisy(np.full((480, 640, 3), level), sigma))


def test_the_coarse_grain_of_a_denoising_camera_is_no_detail():
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 60, (480, 640, 3)), (0, 0), 2)
    assert blindness(noisy(120 + grain, 0))


def test_a_bare_wall_over_half_of_the_picture_is_not_blind(picture):
    assert blindness(np.vstack([noisy(np.full((240, 640, 3), 200), 2), picture[240:]])) == ""


@pytest.mark.parametrize(
    ("part", "is_blind"),
    [(np.s_[:, 230:410], True), (np.s_[:, 340:], True), (np.s_[260:], True), (np.s_[:, :90], False)],
    ids=["the middle", "the right half", "the lower half", "an edge"],
)
def test_a_cover_on_part_of_the_lens_is_blind_unless_it_leaves_the_way_ahead(picture, part, is_blind):
    covered = picture.copy()
    covered[part] = noisy(np.full(covered[part].shape, 22), 1)
    assert ("covered in part" in blindness(covered)) == is_blind


def test_a_bare_wall_above_a_strip_of_floor_is_not_blind(picture):
    assert blindness(np.vstack([noisy(np.full((390, 640, 3), 190), 2), picture[390:]])) == ""


def test_no_street_is_blind_and_of_the_rooms_only_the_two_that_face_a_bare_board(data):
    streets = [path for folder in data.glob("sequences/*/img1") for path in sorted(folder.iterdir())[::25]]
    rooms = sorted(data.glob("near/nobody/*.jpg"))
    assert len(streets) > 50 and not any(blindness(cv2.imread(str(path))) for path in streets)
    assert ["bare wall" in cause for path in rooms if (cause := blindness(cv2.imread(str(path))))] == [True, True]
