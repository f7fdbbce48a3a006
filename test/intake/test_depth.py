import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.intake.depth import decode_depth

HEADER = SimpleNamespace(frame_id="lens")


def message(pixels, encoding, padding=0, **changes):
    rows = np.pad(pixels.view(np.uint8), ((0, 0), (0, padding)))
    fields = {"encoding": encoding, "width": 4, "height": 3, "step": rows.shape[1], "data": rows.tobytes()}
    return SimpleNamespace(**fields | {"header": HEADER, "is_bigendian": pixels.dtype.byteorder == ">"} | changes)


@pytest.mark.parametrize(
    ("kind", "encoding", "row"),
    [("<u2", "16UC1", (0, 1500, 0, 0)), (">u2", "16UC1", (0, 1500, 0, 0)), ("<f4", "32FC1", (np.inf, 1.5, 0, np.nan))],
)
@pytest.mark.parametrize("padding", [0, 4])
def test_it_gives_metres_and_nan_for_every_kind_of_hole(kind, encoding, row, padding):
    depth = decode_depth(message(np.array([row] * 3, kind), encoding, padding), (640, 480))
    assert depth[2] == pytest.approx((np.nan, 1.5, np.nan, np.nan), nan_ok=True)


def test_what_is_too_near_to_measure_is_near():
    assert 0 < decode_depth(message(np.full((3, 4), -np.inf, "<f4"), "32FC1"), (640, 480))[1, 1] < 0.3


@pytest.mark.parametrize(("encoding", "level"), [("16UC1", 2500), ("32FC1", 3040)])
def test_compressed_depth_gives_the_same_metres(encoding, level):
    png = cv2.imencode(".png", np.array([[0, level, 0, 0]] * 3, np.uint16))[1].tobytes()
    data = struct.pack("<iff", 0, 10100, -1000) + png
    depth = decode_depth(SimpleNamespace(header=HEADER, format=f"{encoding}; compressedDepth png", data=data), (8, 6))
    assert depth[0] == pytest.approx((np.nan, 2.5, np.nan, np.nan), nan_ok=True)


def test_depth_of_another_frame_is_not_aligned():
    with pytest.raises(InputError, match="in lens, so it is not aligned with colour"):
        decode_depth(message(np.ones((3, 4), "<u2"), "16UC1"), (640, 480), "colour")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"encoding": "bgr8"}, "must be 16UC1"), ({"height": 2}, "not aligned"), ({"data": b"1"}, "too short")],
)
def test_a_bad_one_is_named(changes, cause):
    with pytest.raises(InputError, match=cause):
        decode_depth(SimpleNamespace(**vars(message(np.ones((3, 4), "<u2"), "16UC1")) | changes), (640, 480))
