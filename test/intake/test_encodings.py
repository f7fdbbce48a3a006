import contextlib
import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from cameras import ENCODINGS, blindness, encoded

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.intake.encodings import decode

PICTURE = cv2.resize(np.random.default_rng(0).integers(30, 225, (3, 4, 3), np.uint8), (640, 48))


def packed(suffix):
    return cv2.imencode(suffix, PICTURE)[1].tobytes()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_the_picture(encoding):
    expected = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY)[..., None] if "mono" in encoding else PICTURE
    assert np.abs(decode(encoded(PICTURE, encoding)) - expected.astype(int)).mean() < 3


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_padded_rows_give_the_same_pixels(encoding):
    assert np.array_equal(decode(encoded(PICTURE, encoding, padding=4)), decode(encoded(PICTURE, encoding)))


@pytest.mark.parametrize(("bits", "order"), [(10, "<"), (12, ">"), (16, ">")])
def test_mono16_uses_the_bits_that_the_camera_fills(bits, order):
    message = encoded(PICTURE, "mono16")
    grey = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY)
    message.data, message.is_bigendian = (grey.astype(int) << bits - 8).astype(f"{order}u2").tobytes(), order == ">"
    assert np.array_equal(decode(message)[..., 0], grey)


@pytest.mark.parametrize(
    ("suffix", "claim"), [(".jpg", "jpeg"), (".png", "png"), (".png", "rgb8; jpeg compressed"), (".jpg", "")]
)
def test_a_compressed_image_is_decoded_by_its_content(suffix, claim):
    assert np.abs(decode(SimpleNamespace(format=claim, data=packed(suffix))) - PICTURE.astype(int)).mean() < 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": b"123"}, "too short"),
        ({"step": 0}, "step is 0"),
        ({"width": 0, "height": 0}, "0x0"),
        ({"encoding": "16UC1"}, "depth image"),
        ({"encoding": "32FC1"}, "depth image"),
        ({"encoding": "h264"}, "unknown"),
        ({"encoding": "nv21", "width": 639}, "odd size"),
        ({"width": 60_000, "height": 60_000}, "50,000,000 pixels"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        decode(SimpleNamespace(**vars(encoded(PICTURE, "bgr8")) | change))


@pytest.mark.parametrize("data", [packed(".jpg")[:900], packed(".png")[:900], b"", b"not a picture"], ids=len)
def test_a_cut_off_or_foreign_file_is_refused(data):
    with pytest.raises(InputError, match=r"cut off|no whole"):
        decode(SimpleNamespace(format="jpeg", data=data))


def test_a_small_file_that_claims_a_huge_picture_is_refused_before_it_is_decoded():
    png, jpeg = bytearray(packed(".png")), bytearray(packed(".jpg"))
    struct.pack_into(">II", png, 16, 30_000, 30_000)
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 30_000, 30_000)
    for data in (png, jpeg):
        with pytest.raises(InputError, match="30000x30000"):
            decode(SimpleNamespace(format="", data=data))


def test_any_mix_of_fields_gives_a_picture_or_a_refusal():
    rng, decoded = np.random.default_rng(1), 0
    for _ in range(3000):
        width, height, step, size = (int(rng.integers(0, most)) for most in (7, 7, 40, 200))
        fields = {"encoding": rng.choice(ENCODINGS), "is_bigendian": rng.integers(2), "data": rng.bytes(size)}
        with contextlib.suppress(InputError):
            picture = decode(SimpleNamespace(width=width, height=height, step=step, **fields))
            assert (picture.shape, picture.dtype) == ((height, width, 3), np.uint8)
            decoded += 1
    assert decoded > 300


@pytest.mark.parametrize("encoding", [name for name in ENCODINGS if name.startswith("bayer")])
def test_a_compressed_mosaic_is_demosaiced(encoding):
    raw = encoded(PICTURE, encoding)
    mosaic = np.frombuffer(raw.data, "<u2" if "16" in encoding else np.uint8).reshape(PICTURE.shape[:2])
    message = SimpleNamespace(format=f"{encoding}; png compressed ", data=cv2.imencode(".png", mosaic)[1].tobytes())
    assert np.array_equal(decode(message), decode(raw))


def test_a_jpeg_under_a_raw_encodings_name_is_decoded_and_a_raw_picture_that_begins_like_one_is_not():
    message = encoded(PICTURE, "yuv422")
    message.data = packed(".jpg").ljust(len(message.data), b"\0")
    assert np.abs(decode(message) - PICTURE.astype(int)).mean() < 3
    picture = PICTURE.copy()
    picture[0, 0] = 255, 216, 255
    assert np.array_equal(decode(encoded(picture, "bgr8")), picture)


def mono16(pixels):
    return SimpleNamespace(
        encoding="mono16", width=640, height=len(pixels), step=1280, is_bigendian=0, data=pixels.astype("<u2").tobytes()
    )


@pytest.mark.parametrize("bits", [10, 12])
def test_hot_pixels_do_not_darken_the_picture(bits):
    grey = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY)
    pixels = grey.astype(int) << bits - 8
    pixels[0, 0] = pixels[9, 300] = 65535
    assert (decode(mono16(pixels))[..., 0] != grey).sum() == 2


@pytest.mark.parametrize(("black_level", "sigma"), [(0, 3), (20, 8), (200, 15), (256, 100), (800, 60), (4096, 300)])
@pytest.mark.parametrize("column_share", [0, 0.5])
def test_a_capped_16_bit_camera_is_blind(black_level, sigma, column_share):
    rng = np.random.default_rng(0)
    noise = rng.normal(0, sigma, (480, 640)) + rng.normal(0, column_share * sigma, 640)
    assert blindness(decode(mono16((black_level + noise).clip(0))))


@pytest.mark.parametrize("side", [8_000, 20_000])
def test_a_small_tiff_of_a_huge_picture_is_refused_before_it_is_decoded(side, monkeypatch):
    tiff = bytearray(cv2.imencode(".tiff", np.zeros((77, 77), np.uint8))[1])
    for tag in (256, 257):
        struct.pack_into("<H", tiff, tiff.rindex(struct.pack("<HHIH", tag, 3, 1, 77)) + 8, side)
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(InputError, match="50,000,000 pixels"):
        decode(SimpleNamespace(format="", data=tiff))
