import numpy as np
import pytest
from street import Person

from pedbayes_ros.localisation.gaussian import Gaussian, fuse, observation
from pedbayes_ros.localisation.interest_points import rows_in

BOX = np.array([100, 100, 40, 120.0])


def cluster(x, y, magnitude, count=6):
    return [(x + i, y + i % 2, magnitude) for i in range(count)]


def rows_of_points(points):
    points = np.array(points, float)
    return rows_in(BOX, points[:, :2], points[:, 2])


def test_fusion_weighs_by_precision():
    fused = fuse(Gaussian(np.array(10.0), np.array(1.0)), Gaussian(np.array(20.0), np.array(4.0)))
    assert (fused.mean, fused.variance) == pytest.approx((12, 0.8))


def test_an_observation_loses_its_bias_in_proportion_to_height_and_a_missing_one_has_no_weight():
    seen = observation(np.array([[50, np.nan]]), np.array([192.0]), np.array([[2, 2], [3, 3.0]]))
    fused = fuse(seen, Gaussian(np.array([[46.0, 200]]), np.full((1, 2), 36.0)))
    assert fused.mean[0] == pytest.approx([46, 200]) and fused.variance[0] == pytest.approx([18, 36])


def test_the_rows_are_those_of_the_outermost_moving_points_with_neighbours():
    background, lone = cluster(105, 84, 0.5, 20), [(138, 238, 10)]
    assert rows_of_points(background + lone + cluster(110, 104, 10) + cluster(102, 214, 10)) == (104, 215)


def test_flow_that_does_not_part_the_person_from_the_background_gives_no_rows():
    assert np.isnan(rows_of_points(cluster(105, 84, 0.5, 20) + cluster(110, 104, 1.5))).all()


def test_a_chain_lasts_while_somebody_walks(shoot):
    scene, chains = shoot(), []
    for step in range(12):
        pair = Person("dark", -2 + 0.12 * step, 6), Person("red", 2, 6)
        scored = scene.frame(*pair).scored
        chains.append(tuple(scored.chain[scene.row(scored, person)] for person in pair))
    assert len(set(chains)) == 1 and chains[0][0] != chains[0][1]


def test_refined_rows_are_nearer_the_truth_than_the_detectors(shoot):
    scene, errors = shoot(), []
    for step in range(25):
        result = scene.frame(person := Person("blue", -1 + 0.08 * step, 7 - 0.1 * step))
        row, true = scene.row(result.scored, person), scene.street.box(person)
        errors.append([abs(found.boxes[row, 1::2] - true[1::2]).sum() for found in (result.candidates, result.scored)])
    before, after = np.mean(errors, axis=0)
    assert after < 0.85 * before
