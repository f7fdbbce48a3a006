import importlib.util

import numpy as np
import pytest

from pedbayes_ros.datasets.sequence import Labels
from pedbayes_ros.datasets.source import open_sequence, read_labels
from pedbayes_ros.evaluation.figures import evaluate


def test_a_hit_a_duplicate_a_miss_and_two_boxes_that_count_neither_way():
    labels = Labels.of_boxes([(1, -1, 0, 0, 40, 100), (1, -1, 100, 0, 40, 100), (1, -1, 200, 0, 18, 45)], {1})
    boxes = [(1, 0, 40, 100), (2, 0, 40, 100), (200, 0, 18, 45), (300, 0, 10, 30)]
    figures = evaluate(labels, np.array([(1, -1, *box, 0.9) for box in boxes], float), [1])
    assert (figures["q"], figures["recall"], figures["fppi"], figures["calibration_error"]) == (33.333, 50, 1, 0.4)


@pytest.mark.parametrize("name", ["KITTI-17", "MOT16-11a", "TUD-Campus"])
def test_every_figure_is_the_yardsticks(data, name):
    pytest.importorskip("trackeval")
    if not (data.parent / "score.py").is_file():
        pytest.skip("score.py is not beside the data")
    spec = importlib.util.spec_from_file_location("score", data.parent / "score.py")
    spec.loader.exec_module(yardstick := importlib.util.module_from_spec(spec))
    sequence, rng = open_sequence(data / "sequences" / name), np.random.default_rng(0)
    labels = read_labels(sequence)
    rows = labels.rows[rng.random(len(labels.rows)) < 0.8, :6]
    rows[:, 2:] += rng.normal(0, 0.04, (len(rows), 4)) * rows[:, 5:]
    rows[:, 1] += 1000 * (rows[:, 0] > 40)
    rows = np.column_stack([rows, rng.random(len(rows)), rng.uniform(1, 9, (len(rows), 3))])
    found = evaluate(labels, rows, [shot.number for shot in sequence.shots()])
    rows[:, 2:4] += 1  # it takes the labels as they are written, with pixels that count from 1
    assert found == pytest.approx(yardstick.score(sequence.path, rows), abs=0.002)
