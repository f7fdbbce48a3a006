"""The nodes under a lifecycle manager, and settings that change while they run."""

import pytest
from rig import sees

from pedbayes_ros.ros import topics
from pedbayes_ros.ros.launching.graph import NODES
from pedbayes_ros.ros.messages.images import stamp_of

Transition = pytest.importorskip("lifecycle_msgs.msg").Transition


def manage(rig, transition, state, nodes=NODES["moving"]):
    """As Nav2's manager does it: one node after the other, and each must then be in that state."""
    for node in nodes:
        assert change(rig, node, transition)
        assert rig.call(topics.Topic(f"{node}/get_state", "lifecycle_msgs/GetState", "")).current_state.label == state


def change(rig, node, transition):
    service = topics.Topic(f"{node}/change_state", "lifecycle_msgs/ChangeState", "")
    return rig.call(service, transition=Transition(id=getattr(Transition, f"TRANSITION_{transition}"))).success


@pytest.mark.parametrize("one_process", [False, True])
def test_a_manager_starts_pauses_resumes_and_ends_the_nodes(rig, one_process):
    clouds, tracked, camera = rig.listen(topics.OBSTACLES), rig.listen(topics.TRACKED), rig.camera()
    rig.graph(autostart=False, one_process=one_process)
    rig.until(lambda: all(rig.says(node, "not active") for node in NODES["moving"]), camera.send)
    assert not tracked
    manage(rig, "CONFIGURE", "inactive")
    manage(rig, "ACTIVATE", "active")
    rig.until(lambda: sees(tracked)() and clouds, camera.send)
    assert not change(rig, "detector", "ACTIVATE")

    epoch, backwards = tracked[-1].scene.epoch, NODES["moving"][::-1]
    manage(rig, "DEACTIVATE", "inactive", backwards)
    paused_ns = camera.stamp_ns
    rig.until(lambda: not camera.images.get_subscription_count() and camera.stamp_ns > paused_ns + 10**9, camera.send)
    assert stamp_of(clouds[-1]) <= paused_ns
    manage(rig, "ACTIVATE", "active")
    rig.until(lambda: tracked[-1].scene.epoch != epoch and sees(tracked)(), camera.send)

    manage(rig, "DEACTIVATE", "inactive", backwards)
    manage(rig, "CLEANUP", "unconfigured", backwards)
    manage(rig, "UNCONFIGURED_SHUTDOWN", "finalized", backwards)


def test_a_node_that_is_respawned_comes_back_as_its_manager_had_left_it(rig):
    tracked, camera, graph = rig.listen(topics.TRACKED), rig.camera(), rig.graph(autostart=False)

    def respawn(node):
        graph.processes[node].kill()
        graph.processes[node].wait()
        graph.start(node)

    manage(rig, "CONFIGURE", "inactive")
    manage(rig, "ACTIVATE", "active")
    respawn("validator")
    rig.until(sees(tracked), camera.send)
    manage(rig, "DEACTIVATE", "inactive", ["localiser"])
    respawn("localiser")
    rig.until(lambda: rig.value("localiser", "received") == "0")
    manage(rig, "ACTIVATE", "active", ["localiser"])


def test_settings_take_effect_while_running_and_a_bad_value_leaves_the_old_one(rig):
    clouds, validated, camera = rig.listen(topics.OBSTACLES), rig.listen(topics.VALIDATED), rig.camera()
    tracked = rig.listen(topics.TRACKED)
    rig.graph(one_process=True)
    rig.until(lambda: sees(validated)() and clouds, camera.send)
    assert rig.set("detector", camera_height_m=1).successful and rig.set("reidentifier", hold_s=2).successful
    rig.until(lambda: rig.value("detector", "ground").startswith("mount"), camera.send)
    assert rig.set("detector", max_megapixels=0.15).successful
    rig.until(lambda: validated[-1].scene.scale < 1 and sees(validated)(), camera.send)
    assert rig.set("detector", max_megapixels=0.55).successful

    assert "must be from 0.01 to 0.99" in rig.set("validator", min_probability=2).reason
    assert "must be a number" in rig.set("validator", min_probability="low").reason
    assert "read-only" in rig.set("detector", detector="onnx").reason
    asked = rig.call(
        topics.Topic("validator/get_parameters", "rcl_interfaces/GetParameters", ""), names=["min_probability"]
    )
    assert asked.values[0].double_value == 0.5

    camera.people = ()
    assert rig.set("validator", min_probability=0.01).successful
    rig.until(lambda: any(one.probability < 0.5 for one in validated[-1].detections) and clouds[-1].width, camera.send)
    assert rig.set("validator", min_probability=0.5).successful
    rig.until(lambda: sees(validated, 0)() and sees(tracked, 0)() and not clouds[-1].width, camera.send)
