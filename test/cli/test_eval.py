"""`pedbayes eval` on labels as tools export them, and on results as they come."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from pedbayes_ros.cli.main import pedbayes

COUNT = 20
RELEASED = Path(__file__).parents[1] / "released"


def person(frame):
    """They jump from frame to frame, so one frame off is a miss. As MOTChallenge counts pixels."""
    return frame, 1, 1 + 60 * (frame % 5), 21, 40, 100


def table(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(",".join(map(str, row)) + "\r\n" for row in rows))
    return path


def export(folder, first_image=1, tail=(1, 1, 1), others=()):
    (folder / "img1").mkdir()
    for number in range(first_image, first_image + COUNT):
        cv2.imwrite(str(folder / f"img1/frame_{number:06d}.png"), np.zeros((8, 8), np.uint8))
    table(folder / "gt/gt.txt", [*((*person(frame), *tail) for frame in range(1, COUNT + 1)), *others])


def ours(folder, frames, first_image=1):
    """A perfect result of `pedbayes run`, which counts pixels from 0."""
    shift = np.array([first_image - 1, -2, -1, -1, 0, 0])
    table(folder / "out/validated.txt", [(*(person(frame) + shift), 0.9, -1, -1, -1) for frame in frames])
    (folder / "out/pedestrians.jsonl").write_text("".join(f'{{"frame": {frame + shift[0]}}}\n' for frame in frames))
    return folder / "out"


def scored(folder, result, *words):
    done = CliRunner().invoke(pedbayes, ["eval", str(folder), str(result), *words], catch_exceptions=False)
    return json.loads(done.stdout), done.stderr


def test_motchallenges_pixels_count_from_1_and_ours_from_0(tmp_path):
    export(tmp_path)
    for result in (ours(tmp_path, range(1, COUNT + 1)), tmp_path / "gt/gt.txt"):
        figures, _ = scored(tmp_path, result)
        assert (figures["q"], figures["head_bias_px"], figures["feet_bias_px"]) == (100, 0, 0)


def test_the_class_of_people_is_a_line_of_the_tools_list(tmp_path):
    export(tmp_path, tail=(1, 2, 1), others=[(frame, 9, 400, 20, 200, 100, 1, 1, 1) for frame in range(1, COUNT + 1)])
    (tmp_path / "gt/labels.txt").write_text("car\r\nPerson")
    assert scored(tmp_path, ours(tmp_path, range(1, COUNT + 1)))[0]["q"] == 100


@pytest.mark.parametrize("tail", [(1, 1, -1), (-1, -1, -1), (1, -1, -1, -1)])
def test_what_is_not_known_is_no_reason_to_ignore_a_label(tmp_path, tail):
    export(tmp_path, tail=tail)
    assert scored(tmp_path, ours(tmp_path, range(1, COUNT + 1)))[0]["q"] == 100


def test_images_that_count_from_0_meet_labels_that_count_from_1(tmp_path):
    export(tmp_path, first_image=0)
    figures, said = scored(tmp_path, ours(tmp_path, range(1, COUNT + 1), first_image=0))
    assert figures["q"] == 100 and "is taken for frame 0" in said


def test_a_result_for_a_part_of_the_frames_is_scored_on_those(tmp_path):
    export(tmp_path)
    theirs = table(tmp_path / "theirs.txt", [(*person(frame), 0.9) for frame in range(5, 11)])
    for result in (ours(tmp_path, range(5, 11)), theirs):
        figures, said = scored(tmp_path, result)
        assert figures["q"] == 100 and "6 of the 20 labelled frames, from 5 to 10" in said
    assert scored(tmp_path, theirs, "--frames", "1:20")[0]["q"] == 30


def test_frames_in_which_we_found_nobody_still_count(tmp_path):
    export(tmp_path)
    result = ours(tmp_path, range(1, COUNT + 1))
    (result / "validated.txt").write_text((result / "validated.txt").read_text().splitlines()[0])
    assert scored(tmp_path, result)[0]["q"] == 5


def test_scores_that_are_no_probabilities_get_no_brier_score(tmp_path):
    export(tmp_path)
    figures, said = scored(tmp_path, table(tmp_path / "t.txt", [(*person(n), 55) for n in range(1, COUNT + 1)]))
    assert figures["q"] == 100 and "brier" not in figures and "calibration_error" not in figures and "left out" in said


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_the_results_and_the_recorded_messages_of_a_release_are_still_scored(tmp_path, release):
    """That release wrote them for two people who stand on the tests' street."""
    (tmp_path / "img1").mkdir()
    for number in (1, 2, 3):
        cv2.imwrite(str(tmp_path / f"img1/{number}.png"), np.zeros((8, 8), np.uint8))
    for result in (f"messages-{release}", f"results-{release}", f"results-{release}/tracked.txt"):
        figures, _ = scored(tmp_path, RELEASED / result, "--labels", str(RELEASED / "labels.txt"))
        assert figures["q"] == 100 and abs(figures["feet_bias_px"]) < 3
    pytest.importorskip("trackeval")
    assert figures["idf1"] == 100
