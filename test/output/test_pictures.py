import cv2
import numpy as np
import pytest
from driving import Robot, Walker

from pedbayes_ros.output.from_above import BEHIND, FromAbove
from pedbayes_ros.output.lettering import WHITE, colour_of

SIDE_PX = 500


def test_the_view_from_above_shows_a_walker_where_they_are_with_their_trail_and_as_the_target(drive):
    trip, above = drive({"detector": "external"}), FromAbove()
    for step in range(20):
        people = trip.frame(Robot(), Walker("red", 7, 2 - 0.1 * step)).people
        picture = above.paint(people, target=1, side_px=SIDE_PX)

    def has(colour, right_m, ahead_m):
        px_per_m = (1 - 2 * BEHIND) * SIDE_PX / 10
        centre = SIDE_PX / 2 + px_per_m * right_m, (1 - BEHIND) * SIDE_PX - px_per_m * ahead_m
        return (np.abs(cv2.getRectSubPix(picture, (25, 25), centre).astype(int) - colour).max(axis=2) < 60).any()

    assert has(colour_of(1), -0.1, 7) and has(WHITE, -0.1, 7) and has(WHITE, 0, 0)
    assert has(colour_of(1), -1.5, 7) and has(colour_of(1), 0.7, 7)  # the trail, and the arrow
    assert not has(colour_of(1), 2.5, 7) and people.velocity[0, 0] == pytest.approx(1, abs=0.3)
