"""A stream that this test serves on the loopback, and a webcam that is not there."""

import json
import signal
import subprocess

import pytest
from streaming import COMMAND, serving
from street import Person

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.source import open_sequence


def test_a_stream_shows_its_results_as_they_come_and_keeps_them_on_ctrl_c(street, tmp_path):
    with serving(lambda: street.picture([Person("dark", 0, 5)])) as url:
        command = [*COMMAND, "run", url.replace("//", "//me:secret@"), "--out", tmp_path, "--video"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        assert any("1 validated | #1 at (" in line for line in process.stdout)
        process.send_signal(signal.SIGINT)
        printed = "".join(process.communicate())
    lines = [json.loads(line) for line in (tmp_path / "pedestrians.jsonl").read_text().splitlines()]
    assert process.returncode == 0 and lines[-1]["tracked"] and (tmp_path / "annotated.mp4").exists()
    assert "secret" not in printed and not (tmp_path / "PARTIAL.txt").exists()


def test_a_stream_that_ends_says_so(street, capsys):
    with serving(street.picture, frames=30) as url:
        stamps = [shot.stamp_ns for shot in open_sequence(url).shots()]
    assert stamps and stamps == sorted(stamps) and "has stopped sending" in capsys.readouterr().err


@pytest.mark.parametrize("address", ["97", "/dev/video97"])
def test_a_webcam_that_is_not_there_is_named(address):
    with pytest.raises(InputError, match=f"cannot open the webcam {address}"):
        open_sequence(address)
