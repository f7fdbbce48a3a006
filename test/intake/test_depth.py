from types import SimpleNamespace

import numpy as np
import pytest

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.intake.depth import decode_depth


def message(pixels, encoding, padding=0, **changes):
    rows = np.pad(pixels.view(np.uint8), ((0, 0), (0, padding)))
    fields = {"encoding": encoding, "width": 4, "height": 3, "step": rows.shape[1], "data": rows.tobytes()}
    return SimpleNamespace(**fields | {"is_bigendian": pixels.dtype.byteorder == ">"} | changes)


@pytest.mark.parametrize(
    ("kind", "encoding", "row"),
    [("<u2", "16UC1", (0, 1500, 0, 0)), (">u2", "16UC1", (0, 1500, 0, 0)), ("<f4", "32FC1", (np.inf, 1.5, 0, -np.inf))],
)
@pytest.mark.parametrize("padding", [0, 4])
def test_it_gives_metres_and_nan_for_every_kind_of_hole(kind, encoding, row, padding):
    depth = decode_depth(message(np.array([row] * 3, kind), encoding, padding), (640, 480))
    assert depth[2] == pytest.approx((np.nan, 1.5, np.nan, np.nan), nan_ok=True)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"encoding": "bgr8"}, "must be 16UC1"), ({"height": 2}, "not aligned"), ({"data": b"1"}, "too short")],
)
def test_a_bad_one_is_named(changes, cause):
    with pytest.raises(InputError, match=cause):
        decode_depth(SimpleNamespace(**vars(message(np.ones((3, 4), "<u2"), "16UC1")) | changes), (640, 480))
