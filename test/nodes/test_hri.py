"""REP-155's topics and frames."""

import importlib.util

import pytest
from rig import sees
from street import Person

from pedbayes_ros.core.errors import REFUSED
from pedbayes_ros.ros import topics

HAS_HRI = bool(importlib.util.find_spec("hri_msgs"))


@pytest.mark.skipif(HAS_HRI, reason="needs a ROS without hri_msgs")
def test_without_hri_msgs_it_is_refused_by_name(rig):
    assert rig.graph(only=["reidentifier"], hri=True).processes["reidentifier"].wait(60) == REFUSED
    assert "needs the ROS package hri_msgs" in rig.log


@pytest.mark.skipif(not HAS_HRI, reason="needs ROS4HRI's hri_msgs")
def test_a_body_is_listed_with_its_region_posture_and_frames_until_it_has_gone(rig):
    tracked, lists, links = map(rig.listen, (topics.TRACKED, topics.BODIES, topics.TF))
    camera = rig.camera(people=[Person("dark", 1, 5)])
    rig.graph(one_process=True, hri=True, camera_height_m=1, camera_pitch_rad=0)
    rig.until(lambda: sees(tracked, 1)() and lists and lists[-1].ids, camera.send)
    (body,) = lists[-1].ids
    regions = rig.listen(topics.Topic(f"humans/bodies/{body}/roi", "hri_msgs/NormalizedRegionOfInterest2D", ""))
    postures = rig.listen(topics.Topic(f"humans/bodies/{body}/posture", "hri_msgs/BodyPosture", ""))
    rig.until(lambda: regions and postures and links, camera.send)
    assert body[0].isalpha() and regions[-1].xmin < 420 / 640 < regions[-1].xmax
    assert postures[-1].posture == postures[-1].STANDING
    places = {link.child_frame_id: link.transform.translation for link in links[-1].transforms}
    for frame, y in ((f"body_{body}", 0.1), (f"head_{body}", -0.65)):
        assert (places[frame].x, places[frame].y, places[frame].z) == pytest.approx((1, y, 5), abs=0.3)
    camera.people = ()
    rig.until(lambda: not lists[-1].ids, camera.send)
