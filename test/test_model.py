import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Model
from pedbayes_ros.core.model_file import DEFAULT_MODEL, FORMAT_VERSION, load_model, model_bytes
from pedbayes_ros.core.model_shapes import damage
from pedbayes_ros.pipeline import Pipeline


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_the_default_model_is_small_and_says_what_it_learnt_from(model):
    assert DEFAULT_MODEL.stat().st_size < 12e6
    assert set(model.record["trained_on"]) == {
        "hog",
        "person",
        "behind_network",
        "behind_ism",
        "detection",
        "ism",
        "appearance",
        "behind_hog",
        "behind_others",
    }


def test_a_model_survives_saving(model, tmp_path):
    (tmp_path / "m.npz").write_bytes(model_bytes(model))
    loaded = load_model(tmp_path / "m.npz")
    assert loaded.record == model.record and all(np.array_equal(loaded.arrays[n], a) for n, a in model.arrays.items())


@pytest.mark.parametrize(
    "harm",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:9000] + bytes(50) + data[9050:],
        lambda data: data.replace(b"PK\1\2-\3-\0\0\0\x08", b"PK\1\2-\3-\0\0\0\x63"),  # an unknown compression
        lambda _: b"",
        lambda _: b"text",
    ],
)
def test_a_damaged_file_is_refused(tmp_path, harm):
    (tmp_path / "m.npz").write_bytes(harm(DEFAULT_MODEL.read_bytes()))
    with pytest.raises(InputError, match=r"m\.npz is damaged, or is no pedbayes model$"):
        load_model(tmp_path / "m.npz")


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [({"format_version": FORMAT_VERSION + 1}, "newer release"), ({"x": 1}, "no pedbayes model")],
)
def test_a_foreign_or_newer_file_is_refused(tmp_path, arrays, cause):
    np.savez(tmp_path / "m.npz", **arrays)
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path / "m.npz")


def test_nothing_in_a_model_is_executed(tmp_path):
    np.savez(tmp_path / "m.npz", format_version=1, record="{}", trap=np.array([Trap(tmp_path / "ran")]))
    with pytest.raises(InputError):
        load_model(tmp_path / "m.npz")
    assert not (tmp_path / "ran").exists()


def test_a_model_that_unpacks_to_too_much_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.npy", bytes(257 << 20))
    with pytest.raises(InputError, match="limit is 256 MB"):
        load_model(tmp_path / "m.npz")


@pytest.mark.parametrize(
    "change",
    [{}, {"ism/mean": np.zeros(3)}, {"ism/mean": np.full(72, np.nan)}],
    ids=["missing", "cut short", "NaN"],
)
def test_a_model_with_a_bad_array_is_refused_at_the_start(tmp_path, change):
    arrays = {name: array for name, array in np.load(DEFAULT_MODEL).items() if name != "ism/mean"}
    np.savez(tmp_path / "m.npz", **arrays | change)
    with pytest.raises(InputError, match="damaged: its array ism/mean"):
        load_model(tmp_path / "m.npz")


def test_each_array_is_checked_at_the_start_though_the_table_of_shapes_agrees_with_it(model):
    for name, array in model.arrays.items():
        if not array.ndim or re.search(r"/roots$|person/(kernel|bias)[1-9]|appearance/codebook", name):  # any number
            continue
        damaged = Model(model.arrays | {name: array[:-1]}, model.record)
        if not damage(damaged):
            with pytest.raises(InputError, match="damaged"):
                Pipeline(damaged)


def test_a_model_without_an_edge_is_refused_by_its_name(model, tmp_path):
    (tmp_path / "m.npz").write_bytes(model_bytes(model.without("behind_hog/ground")))
    with pytest.raises(InputError, match=r"m\.npz is damaged: it lacks behind_hog/ground"):
        load_model(tmp_path / "m.npz")
