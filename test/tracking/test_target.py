import cv2
import numpy as np
import pytest
from driving import Robot, Walker, nearest

from pedbayes_ros.core.errors import InputError

TARGET, OTHER = Walker("red", 4, 0), Walker("blue", 3, 1.7)


def stand(trip, *walkers, frames=10):
    return [trip.frame(Robot(), *walkers) for _ in range(frames)]


@pytest.fixture
def following(drive):
    trip = drive({"detector": "external", "remember_s": 2})
    seen = stand(trip, TARGET, OTHER)[-1]
    trip.pipeline.tracker.follow(nearest(seen, TARGET)["id"])
    stand(trip, TARGET, OTHER)
    return trip


def test_id_0_is_the_person_ahead_and_not_a_nearer_one_at_the_side(drive):
    trip = drive({"detector": "external"})
    seen = stand(trip, TARGET, Walker("blue", 3, 1.8))[-1]
    assert len(seen.people) == 2 and trip.pipeline.tracker.follow(0) == nearest(seen, TARGET)["id"]


def test_nobody_and_an_unknown_id_cannot_be_followed(drive):
    trip = drive()
    stand(trip, frames=1)
    for person, cause in ((0, "nobody with an id"), (77, "nobody has the id 77")):
        with pytest.raises(InputError, match=cause):
            trip.pipeline.tracker.follow(person)


def test_the_target_outlasts_remember_s(following):
    assert not stand(following, OTHER, frames=40)[-1].target
    back = stand(following, OTHER, Walker("red", 5, -1))[-1]
    assert back.target == nearest(back, Walker("red", 5, -1))["id"] != 0


def test_after_a_reset_they_are_recognised_under_a_new_id(following):
    before = stand(following, TARGET, OTHER, frames=1)[-1].target
    following.time_s += 60
    swapped = Walker("red", 4, 1.7), Walker("blue", 4, 0)
    after = stand(following, *swapped)[-1]
    assert before != after.target == nearest(after, swapped[0])["id"]


@pytest.mark.parametrize("stranger", ["dark", "striped", "blue"])
@pytest.mark.parametrize("gap_frames", [0, 15])
def test_a_stranger_in_their_place_is_not_followed(following, stranger, gap_frames):
    stand(following, frames=gap_frames)
    targets = [result.target for result in stand(following, Walker(stranger, 4, 0), frames=25)]
    assert not any(targets[5:])


@pytest.mark.parametrize("stranger", ["dark", "striped", "blue"])
def test_in_grey_too_a_stranger_who_comes_after_them_is_not_followed(drive, stranger):
    trip = drive({"detector": "external"})

    def in_grey(*walkers):
        grey = cv2.cvtColor(trip.scenery.picture(Robot(), walkers), cv2.COLOR_BGR2GRAY)
        return trip.frame(Robot(), *walkers, image=cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)).target

    for frame in range(25):
        if in_grey(TARGET) == 0 and frame == 5:
            trip.pipeline.tracker.follow(0)
    assert in_grey(TARGET) and not [in_grey() for _ in range(20)][-1]
    assert not any(in_grey(Walker(stranger, 4, 0)) for _ in range(25))


def test_somebody_who_walks_up_until_only_legs_are_left_stays_the_target(following):
    first = stand(following, TARGET, frames=1)[-1].target
    results = [following.frame(Robot(), Walker("red", x, 0)) for x in [*np.arange(4, 0.8, -0.1), *[0.8] * 10]]
    assert {result.target for result in results} == {first}


def test_the_target_goes_with_their_id_when_a_young_track_takes_it_over(following):
    tracks, _ = following.pipeline.tracker._last
    other, old = np.argsort(tracks.is_target)
    target = tracks.id[old]
    tracks.hand_over(old, other, by_motion=0)
    assert tracks.id[tracks.is_target].tolist() == [target] and tracks.is_target[other]


def test_the_target_stays_when_their_track_gets_an_older_id_back(following):
    tracks, _ = following.pipeline.tracker._last
    tracks.id[tracks.is_target] = 77
    assert stand(following, OTHER, frames=1)[-1].target == 77
