import pytest
from rig import Rig  # noqa: F401 (skips without ROS)

from pedbayes_ros.core.errors import REFUSED
from pedbayes_ros.ros import topics

services = pytest.importorskip("rcl_interfaces.srv")


@pytest.mark.parametrize(
    ("node", "line", "message"),
    [
        ("detector", "min_hieght_px: 60.0", "'min_hieght_px'; the nearest is 'min_height_px'"),
        ("detector", "camera_height_m: -1.0", "camera_height_m must be from 0.05 to 50"),
        ("reidentifier", "remember_s: soon", "remember_s must be a number"),
        ("validator", "model: /nowhere.npz", "cannot read /nowhere.npz"),
    ],
)
def test_a_bad_parameter_is_refused_at_the_start(rig, tmp_path, node, line, message):
    (tmp_path / "p.yaml").write_text(f"/**/{node}:\n  ros__parameters:\n    {line}\n")
    process = rig.graph(only=[node], pedbayes_params_file=tmp_path / "p.yaml").processes[node]
    assert process.wait(30) == REFUSED and message in rig.log


@pytest.mark.skipif(topics.EXTERNAL.load() is not None, reason="vision_msgs is installed")
def test_the_external_detector_names_the_package_that_it_lacks(rig):
    assert rig.graph(only=["detector"], detector="external").processes["detector"].wait(30) == REFUSED
    assert "needs the ROS package" in rig.log


def test_parameters_carry_descriptions_and_ranges_and_take_whole_numbers(rig, tmp_path):
    (tmp_path / "p.yaml").write_text("/**:\n  ros__parameters:\n    min_height_px: 60\n    remember_s: 5\n")
    rig.graph(only=["detector"], pedbayes_params_file=tmp_path / "p.yaml")

    def ask(kind, name):
        client = rig.node.create_client(kind, f"/detector/{name}_parameters")
        rig.until(lambda: client.service_is_ready() and rig.status("detector"))
        answer = client.call_async(kind.Request(names=["min_height_px"]))
        rig.until(answer.done)
        return answer.result()

    (descriptor,) = ask(services.DescribeParameters, "describe").descriptors
    assert "shortest person" in descriptor.description and descriptor.floating_point_range[0].to_value == 400
    assert ask(services.GetParameters, "get").values[0].double_value == 60


def test_foreign_names_are_ignored_near_misses_and_stray_sections_are_named_and_an_argument_wins(rig, tmp_path):
    (tmp_path / "p.yaml").write_text(
        "/**:\n  ros__parameters:\n    wheel_radius: 0.1\n    wheels: [1, 2]\n    min_hieght_px: 60.0\n"
        "/**/detector:\n  ros__parameters:\n    min_height_px: 70.0\n"
        "/**/detectr:\n  ros__parameters:\n    second_looks: 5\n"
    )
    rig.graph(only=["detector"], pedbayes_params_file=tmp_path / "p.yaml", min_height_px=90)
    rig.until(lambda: rig.value("detector", "notes"))
    notes = rig.value("detector", "notes")
    assert "'min_hieght_px'; the nearest is 'min_height_px'" in notes and "the section /**/detectr" in notes
    assert notes.count(" | ") == 1 and "detectr" in rig.log
    service = topics.Topic("detector/get_parameters", "rcl_interfaces/GetParameters", "")
    assert rig.call(service, names=["min_height_px"]).values[0].double_value == 90
