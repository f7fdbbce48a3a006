"""What the launch files make of their arguments. It needs no ROS."""

import pytest

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.ros.launching import graph
from pedbayes_ros.ros.launching.scope import taken_from


def test_a_second_camera_inherits_only_the_clock_and_the_parent_keeps_its_values():
    scope = {"image": "/front/image", "camera_height_m": "0.5", "use_sim_time": "true", "map": "a.yaml"}
    assert taken_from(scope) == {"image": "/front/image", "camera_height_m": "0.5", "use_sim_time": "true"}
    scope["image"] = "/rear/image"
    assert taken_from(scope) == {"image": "/rear/image", "use_sim_time": "true"} and scope["camera_height_m"] == "0.5"


@pytest.mark.parametrize(
    ("pushed", "own"), [("/robot1", ""), ("/fleet/robot1", ""), ("/robot10", "robot1"), ("", "robot1")]
)
def test_a_namespace_is_taken_once(pushed, own):
    assert taken_from({"ros_namespace": pushed, "namespace": "robot1"}).get("namespace", "") == own


def test_topics_follow_the_image_and_tf_may_be_in_the_namespace():
    (program,) = graph.programs("moving", {"image": "/cam/image/compressed", "tf_topic": "tf", "one_process": "True"})
    assert program.remappings["camera_info"] == "/cam/camera_info" and program.remappings["/tf_static"] == "tf_static"
    assert "image_transport=compressed" in program.words and program.remappings["image"] == "/cam/image"


def test_an_empty_argument_leaves_the_parameter_file_in_force_and_a_bad_one_is_refused():
    assert not [word for word in graph.programs("static", {"hold_s": ""})[0].words if "hold_s" in word]
    with pytest.raises(InputError, match="hold_s must be a number"):
        graph.check({"hold_s": "long"})
