import contextlib

import numpy as np
import pytest

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.calibration_file import read_calibration
from pedbayes_ros.datasets.caviar import read_cvml
from pedbayes_ros.datasets.ethz import read_idl
from pedbayes_ros.datasets.mot import read_rows, read_seqinfo

MOT = "1,-1,10.5,20,30,80,0.9,-1,-1,-1\n2,-1,11.5,21,30,80,0.8,-1,-1,-1\n"
IDL = """"left/image_00000001_0.png": (40, 100, 10, 20):0.5, (1, 2, 3, 4);
"left/image_00000002_0.png";
"left/image_00000004_0.png": (5, 6, 7, 9):-1.
"""
CVML = """<dataset name="x">
<frame number="0"><objectlist><object id="0"><box h="80" w="30" xc="25" yc="60"/></object></objectlist></frame>
<frame number="1"/></dataset>"""
YAML = "image_width: 640\nimage_height: 480\ncamera_matrix: {data: [500, 0, 320, 0, 500, 240, 0, 0, 1]}\n"
INI = "[Sequence]\nimDir=img1\nframeRate=7\n"


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "file.txt").write_bytes(text.encode(encoding))
        return tmp_path / "file.txt"

    return write


@pytest.mark.parametrize(
    "text",
    [
        MOT.replace("\n", "\r\n"),
        "\ufeff" + MOT,
        "frame,id,left,top,width,height,conf,x,y,z\n" + MOT,
        "\n" + MOT.replace("\n", "\n\n"),
        MOT.replace(",", ", "),
        MOT.replace(",", " "),
        MOT.replace(",", "\t"),
        MOT.replace(",", ";"),
        MOT.replace(",", ";").replace(".", ","),
        MOT.replace("\n", ",\n").rstrip(),
    ],
    ids=[
        "CRLF",
        "BOM",
        "header",
        "blank lines",
        "padded",
        "spaces",
        "tabs",
        "semicolons",
        "decimal commas",
        "open end",
    ],
)
def test_mot_text_as_people_save_it_reads_the_same(file, text):
    assert read_rows(file(text)).tolist() == [list(map(float, line.split(","))) for line in MOT.split()]


@pytest.mark.parametrize("columns", range(6, 11))
def test_six_to_ten_columns(file, columns):
    rows = read_rows(file("\n".join(",".join(line.split(",")[:columns]) for line in MOT.split())))
    assert rows[1, :7].tolist() == [2, -1, 11.5, 21, 30, 80, 0.8 if columns > 6 else 1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("3,-1,1,2,3", "5 columns"),
        ("3,-1,1,2,x,4,1,1,1,1", "'x'"),
        ("3,-1,1,2,nan,4,1,1,1,1", "finite"),
        ("3,-1,1,2,-3,4,1,1,1,1", "negative"),
    ],
)
def test_a_bad_row_is_refused_with_its_file_line_and_cause(file, line, cause):
    with pytest.raises(InputError, match=rf"file\.txt, line 3: .*{cause}"):
        read_rows(file(MOT + line))


def test_utf_16_is_refused_with_the_remedy(file):
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_rows(file(MOT, "utf-16"))


@pytest.mark.parametrize("text", [IDL, "\ufeff" + IDL.replace("\n", "\r\n")])
def test_idl_with_swapped_corners_scores_empty_frames_and_a_full_stop(file, text):
    labels = read_idl(file(text))
    assert labels.rows[:, [0, 2, 3, 4, 5]].tolist() == [[1, 10, 20, 30, 80], [1, 1, 2, 2, 2], [4, 5, 6, 2, 3]]
    assert labels.frames == {1, 2, 4}


def test_a_broken_idl_names_its_line(file):
    with pytest.raises(InputError, match="line 3"):
        read_idl(file(IDL.replace("(5, 6, 7, 9)", "(5, 6, 7)")))


def test_cvml_boxes_are_centred_and_entities_are_refused(file):
    assert read_cvml(file(CVML)).rows[0, :6].tolist() == [0, 1, 10, 20, 30, 80]
    with pytest.raises(InputError, match="no CVML file"):
        read_cvml(file('<!DOCTYPE d [<!ENTITY a "aaaa">]>' + CVML))


@pytest.mark.parametrize(
    ("read", "text"),
    [(read_rows, MOT), (read_idl, IDL), (read_cvml, CVML), (read_calibration, YAML), (read_seqinfo, INI)],
    ids=["mot", "idl", "cvml", "yaml", "ini"],
)
def test_any_slip_of_the_hand_gives_a_result_or_a_refusal(file, read, text):
    rng, results = np.random.default_rng(0), 0
    for _ in range(500):
        letters = list(text)
        for place in rng.integers(len(letters), size=rng.integers(1, 4)):
            letters[place] = rng.choice(["", *'\0 \n\t,;.:-"()[]<%e9é', "1e999"])
        with contextlib.suppress(InputError):
            results += read(file("".join(letters))) is not None
    assert 0 < results < 500


def test_random_tables_survive_writing_and_reading(file):
    rng = np.random.default_rng(0)
    for delimiter in ",; \t" * 10:
        rows = np.column_stack(
            [rng.integers(0, 99, (5, 2)), rng.uniform(0, 10.0 ** rng.integers(-6, 6), (5, rng.integers(5, 9)))]
        )
        assert np.array_equal(read_rows(file("\n".join(delimiter.join(map(repr, row)) for row in rows.tolist()))), rows)
