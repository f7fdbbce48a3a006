import numpy as np
import pytest

from pedbayes_ros.ros.node.join import Join


def test_the_newest_complete_set_is_taken_and_older_ones_go():
    join = Join(2)
    for index, stamps in enumerate(([1, 2, 3], [1, 2])):
        for stamp in stamps:
            join.add(index, stamp, f"{index}:{stamp}")
    assert (join.take(), join.take()) == (["0:2", "1:2"], None)


@pytest.mark.parametrize("seed", range(20))
def test_on_a_looping_bag_with_drops_and_delays_it_never_stalls_nor_mixes_laps(seed):
    rng, join, taken, frames = np.random.default_rng(seed), Join(3), [], 50
    delays = rng.integers(0, 5, 3)
    for tick in range(8 * frames):
        for index in rng.permutation(3):
            if (number := tick - delays[index]) >= 0 and rng.random() > 0.25:
                join.add(index, number % frames, number)
        if rng.random() < 0.5 and (found := join.take()):
            assert len(set(found)) == 1
            taken.append(found[0])
    assert np.diff(taken).min() > 0 and np.bincount(np.array(taken) // frames).min() >= 5
