import itertools
import struct

import cv2
import numpy as np
import pytest

from pedbayes_ros.datasets.source import SourceOptions, open_sequence

COUNT = 40


def written(path, codec="mp4v"):
    """Each frame's grey level tells its number, and its left half is black."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 10, (128, 64))
    for number in range(1, COUNT + 1):
        writer.write(np.pad(np.full((64, 64, 3), 5 * number, np.uint8), ((0, 0), (64, 0), (0, 0))))
    writer.release()
    return bytearray(path.read_bytes())


@pytest.mark.parametrize(
    ("matrix", "shape", "black"),
    [
        ((0, 1, -1, 0), (128, 64), (0, 30)),
        ((-1, 0, 0, -1), (64, 128), (30, 127)),
        ((0, -1, 1, 0), (128, 64), (127, 30)),
    ],
)
def test_a_phones_rotation_is_obeyed(tmp_path, matrix, shape, black):
    data = written(path := tmp_path / "phone.mp4")
    a, b, c, d = (value << 16 for value in matrix)
    struct.pack_into(">9i", data, data.rindex(b"tkhd") + 44, a, b, 0, c, d, 0, 0, 0, 1 << 30)
    path.write_bytes(data)
    image = [shot.read() for shot in open_sequence(path).shots()][-1]
    assert image.shape[:2] == shape and image[black].max() < 20 < image[::-1, ::-1][black].min()


def test_each_frame_has_its_own_time_unless_a_rate_is_given(tmp_path):
    data = written(path := tmp_path / "varying.mp4")
    at = data.rindex(b"stts")
    step = struct.unpack_from(">I", data, at + 16)[0]
    data[at + 8 : at + 20] = struct.pack(">5I", 2, 20, step // 2, 20, 3 * step // 2)
    for box in (b"stts", b"stbl", b"minf", b"mdia", b"trak", b"moov"):
        place = data.rindex(box) - 4
        struct.pack_into(">I", data, place, struct.unpack_from(">I", data, place)[0] + 8)
    path.write_bytes(data)
    steps_s = np.diff([shot.stamp_ns for shot in open_sequence(path).shots()]) / 1e9
    assert steps_s == pytest.approx([0.05] * 20 + [0.15] * 19, abs=1e-3)
    assert set(np.diff([shot.stamp_ns for shot in open_sequence(path, SourceOptions(fps=5)).shots()])) == {2 * 10**8}


@pytest.mark.parametrize("name", ["a.avi", "a.mov"])
def test_it_goes_on_past_a_damaged_stretch_and_says_what_is_lost(tmp_path, capsys, name):
    data = written(path := tmp_path / name, "MJPG")
    starts = [at for at in range(len(data)) if data[at : at + 3] == b"\xff\xd8\xff"]
    for start, end in itertools.pairwise(starts[10:16]):
        data[start : end - 10] = bytes(end - 10 - start)
    path.write_bytes(data)
    levels = {shot.number: shot.read()[30, 100, 0] for shot in open_sequence(path).shots()}
    assert list(levels) == [*range(1, 11), *range(16, COUNT + 1)] and levels[16] == pytest.approx(80, abs=3)
    assert "frames 11 to 15 are damaged" in capsys.readouterr().err


def test_a_video_that_is_cut_off_says_so(tmp_path, capsys):
    data = written(path := tmp_path / "a.avi", "MJPG")
    assert len(list(open_sequence(path).shots())) == COUNT and not capsys.readouterr().err
    path.write_bytes(data[: len(data) * 2 // 3])
    assert 10 < len(list(open_sequence(path).shots())) < COUNT
    assert f"its header counts {COUNT} frames" in capsys.readouterr().err
