"""What a robot's stack does to the nodes, and that they never harm it."""

import fcntl
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest
from driving import stops
from rig import sees

from pedbayes_ros.core.errors import REFUSED
from pedbayes_ros.core.model_file import model_bytes
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.launching.graph import programs
from pedbayes_ros.ros.launching.processes import command
from pedbayes_ros.ros.messages.images import camera_info_message, header_of, stamp_of
from pedbayes_ros.ros.node import fast_dds
from pedbayes_ros.ros.node.subscription import Subscription

serialised = pytest.importorskip("rclpy.serialization").serialize_message
ROOT, ERROR = Path(__file__).parents[2], b"\x02"
LAST_OFFSET = """
from pedbayes_ros.nodes.validator import main
from pedbayes_ros.ros.node import fast_dds
fast_dds.DATA_PORT_OFFSETS = fast_dds.DATA_PORT_OFFSETS[-1:]
main()
"""
SLOW_TRACKER = """
import time
from pedbayes_ros.tracking.tracker import Tracker
update = Tracker.update
Tracker.update = lambda *arguments: time.sleep(0.5) or update(*arguments)
"""


def test_behind_a_slow_stage_nothing_queues_and_its_latency_counts_from_the_camera(rig):
    tracked, validated, camera = rig.listen(topics.TRACKED), rig.listen(topics.VALIDATED), rig.camera()
    rig.graph(only=["detector", "localiser", "validator"])
    python, flag, start, *rest = command(programs("moving", {})[-1])
    rig.process(python, flag, SLOW_TRACKER + start, *rest)
    rig.until(lambda: tracked and validated, camera.send)
    newest_at_each_result = []

    def send():
        camera.send()
        if len(tracked) > len(newest_at_each_result):
            newest_at_each_result.append(stamp_of(validated[-1]))

    rig.until(lambda: len(tracked) > 8 and rig.value("reidentifier", "latency_ms"), send, 0.03)
    for result, known_two_results_earlier in zip(tracked[3:], newest_at_each_result[1:], strict=False):
        assert stamp_of(result) >= known_two_results_earlier
    assert float(rig.value("reidentifier", "latency_ms")) > 500


def test_old_stamps_are_an_error_that_a_setting_mends(rig):
    heard, camera = rig.listen(topics.CANDIDATES), rig.camera()
    rig.graph(only=["detector"])

    def send():
        camera.send(header=header_of(rig.node.get_clock().now().nanoseconds - 8 * 10**8, "lens"))

    rig.until(lambda: rig.says("detector", "usb_cam") and rig.says("detector", "stamp_by_arrival"), send)
    assert rig.status("detector").level == ERROR
    set_ns = rig.node.get_clock().now().nanoseconds
    assert rig.set("detector", stamp_by_arrival=True).successful
    send()
    rig.until(lambda: stamp_of(heard[-1]) > set_ns and rig.status("detector").message == "OK", send)


def test_stamps_of_another_clock_are_an_error_once_somebody_wants_obstacles(rig):
    camera = rig.camera()
    rig.graph(only=["detector"])
    rig.until(lambda: rig.value("detector", "stamp_age_ms") and rig.status("detector").message == "OK", camera.send)
    rig.listen(topics.OBSTACLES)
    rig.until(lambda: rig.says("detector", "on another clock"), camera.send)


@pytest.mark.parametrize("cause", ["2 publishers", "changes between 'lens' and 'rear'", "again and again"])
def test_mixed_cameras_give_no_false_nobody_and_are_named(rig, cause):
    clouds, tracked, camera = rig.listen(topics.OBSTACLES), rig.listen(topics.TRACKED), rig.camera()
    other = rig.camera(people=()) if "publishers" in cause else camera
    rig.graph(one_process=True)
    rig.until(lambda: sees(tracked)() and clouds, camera.send)

    def send():
        camera.send()
        rig.spin(0.1)
        stamp_ns = camera.stamp_ns + 5 * 10**7 - ("again" in cause) * 20 * 10**9
        header = header_of(stamp_ns, "rear" if "rear" in cause else "lens")
        other.images.publish(camera.message(rig.street.picture(), header=header))

    rig.until(lambda: rig.says("detector", cause) and tracked[-1].status == tracked[-1].BLIND, send)
    assert rig.status("detector").level == ERROR
    first = len(tracked)
    rig.until(lambda: len(tracked) > first + 10, send)
    assert stops(clouds[-1])
    rig.until(sees(tracked), camera.send)


def test_cut_off_messages_on_any_topic_are_dropped_and_counted(rig):
    inner = topics.FRAME, topics.POSE, topics.CANDIDATES, topics.LOCALISED, topics.SCORED, topics.VALIDATED
    heard, tracked, camera = {topic: rig.listen(topic) for topic in inner}, rig.listen(topics.TRACKED), rig.camera()
    rig.graph()
    rig.until(lambda: sees(tracked)() and all(heard.values()), camera.send)
    whole = {rig.node.create_publisher(topic.load(), topic.name, 10): found[-1] for topic, found in heard.items()}
    whole |= {camera.images: camera.message(), camera.infos: camera_info_message(camera.info, camera.last.header)}
    rig.stop_listening(*inner)

    def send():
        for length in (6, 40):
            for publisher, message in whole.items():
                publisher.publish(serialised(message)[:length])
            rig.spin(0.1)

    rig.until(lambda: all(rig.says(node, "cut off") for node in ("detector", "localiser", "reidentifier")), send)
    assert int(rig.value("detector", "rejected")) > 0
    rig.until(
        lambda: rig.says("detector", "messages on /camera/camera_info are dropped"),
        lambda: (camera.infos.publish(serialised(whole[camera.infos])[:40]), camera.images.publish(camera.message())),
    )
    tracked.clear()
    rig.until(sees(tracked), camera.send)


def test_an_empty_delivery_is_no_message(rig):
    """Only a publisher in the same process can bring one about at will."""
    heard, frames = [], rig.node.create_publisher(topics.FRAME.load(), topics.FRAME.name, 10)
    rig.node.sources, rig.node.worker = [], Mock()
    Subscription(rig.node, topics.FRAME, heard.append, 10).open()
    rig.until(frames.get_subscription_count)
    frames.publish(b"")
    frames.publish(topics.FRAME.load()(header=header_of(7, "lens")))
    rig.until(lambda: heard)
    assert heard[0].stamp_ns == 7 and rig.node.worker.count_arrival.call_count == 1


def test_a_node_with_another_model_than_the_detectors_refuses_by_name(rig, model, tmp_path):
    other = model.with_part("hog", {"weights": model.part("hog")["weights"] * 2})
    (tmp_path / "other.npz").write_bytes(model_bytes(other))
    rig.graph(only=["detector"])
    localiser = rig.graph(only=["localiser"], pedbayes_model=tmp_path / "other.npz").processes["localiser"]
    rig.until(lambda: localiser.poll() is not None, rig.camera().send)
    assert localiser.returncode == REFUSED and "other.npz, is not the detector's" in rig.log


def test_a_node_that_may_not_end_the_launch_stays_and_gives_its_reason(rig):
    graph = rig.graph(only=["validator"], pedbayes_model="/nowhere.npz", stay_if_refused=True, namespace="robot1")
    rig.until(lambda: rig.says("robot1/validator", "refused to start: cannot read /nowhere.npz"))
    assert rig.status("robot1/validator").level == ERROR and graph.processes["validator"].poll() is None


@pytest.fixture
def environment(monkeypatch):
    monkeypatch.setattr(os, "environ", {"AMENT_PREFIX_PATH": os.environ["AMENT_PREFIX_PATH"]})
    return os.environ


@pytest.mark.parametrize("variable", fast_dds.USERS_VARIABLES)
def test_fast_dds_is_left_as_the_user_has_configured_it(environment, variable):
    environment[variable] = "theirs"
    before = dict(environment)
    with fast_dds.own_profile(sends_frames=True):
        assert environment == before


def open_files(process):
    return [os.path.realpath(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()]


def test_the_static_graph_and_its_camera_fit_into_dockers_shared_memory(rig):
    tracked, graph = rig.listen(topics.TRACKED), rig.graph("static")
    rig.until(sees(tracked), rig.camera().send)
    sizes = {}
    for name, process in graph.processes.items():
        locks = open_files(process)
        segments = (lock[:-3] for lock in locks if re.fullmatch(r"/dev/shm/fast\w+_[0-9a-f]{16}_el", lock))
        sizes[name] = sum(map(os.path.getsize, segments))
    assert sizes["detector"] > 2 * 128 * 65_500 and sizes["detector"] + sum(sizes.values()) < 0.8 * 64 * 2**20


@pytest.mark.parametrize(("localhost_only", "transports"), [("0", 2), ("1", 1)])
def test_humble_keeps_to_its_machine_when_asked(environment, localhost_only, transports):
    environment |= {"ROS_DISTRO": "humble", "ROS_LOCALHOST_ONLY": localhost_only}
    assert len(ElementTree.fromstring(fast_dds.profile_for(True)).find(".//{*}userTransports")) == transports


def test_each_process_draws_its_port_for_data_and_listens_there(rig):
    assert len({fast_dds.profile_for(sends_frames=False) for _ in range(20)}) > 1
    validator = rig.process(sys.executable, "-c", LAST_OFFSET)
    rig.until(lambda: rig.says("validator", "nothing on"))
    domain_port = 7400 + 250 * rig.node.context.get_domain_id()
    offsets = {int(port) - domain_port for port in re.findall(r"_port(\d+)_el", " ".join(open_files(validator)))}
    assert offsets & set(range(fast_dds.DATA_PORT_OFFSETS[-1], 250, 2))


def test_only_the_segments_of_dead_processes_are_removed(tmp_path):
    kept = ["fastrtps_0123456789abcdef", "fastrtps_0123456789abcdef_el", "fastrtps_port7411", "fastrtps_port7411_el"]
    dead = ["fastdds_fedcba9876543210", "fastdds_fedcba9876543210_el", "fastdds_port7413", "fastdds_port7413_el"]
    for name in (*kept, *dead):
        (tmp_path / name).touch()
    with (tmp_path / kept[1]).open() as buffers_lock, (tmp_path / kept[3]).open() as port_lock:
        fcntl.flock(buffers_lock, fcntl.LOCK_EX)
        fcntl.flock(port_lock, fcntl.LOCK_EX)
        fast_dds.remove_dead_segments(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == kept


def test_a_second_publisher_that_is_idle_or_repeats_the_first_blinds_nothing(rig):
    tracked, camera, other = rig.listen(topics.TRACKED), rig.camera(), rig.camera()
    rig.graph(one_process=True)
    rig.until(sees(tracked), camera.send)
    tracked.clear()
    rig.until(lambda: len(tracked) > 15, camera.send)
    rig.until(lambda: len(tracked) > 30, lambda: (camera.send(), other.images.publish(camera.last)))
    assert {message.status for message in tracked} == {tracked[0].OK}


def test_clouds_that_come_too_seldom_for_the_monitor_are_named(rig):
    camera = rig.camera()
    rig.listen(topics.OBSTACLES)
    rig.graph(one_process=True, stamp_by_arrival=True)
    rig.until(lambda: rig.says("reidentifier", "stops the robot after 0.5 s"), camera.send, period_s=0.6)
    assert int(rig.value("reidentifier", "obstacles_age_ms")) > 500


def test_a_negative_stamp_is_dropped_and_counted(rig):
    heard, camera = rig.listen(topics.CANDIDATES), rig.camera()
    rig.graph(only=["detector"])
    rig.until(lambda: rig.says("detector", "negative"), lambda: camera.send(header=header_of(-(10**9), "lens")))
    assert not heard and int(rig.value("detector", "rejected")) > 0
    rig.until(lambda: heard, camera.send)


def test_nothing_depends_on_the_packages_own_init_file():
    blank = "import pedbayes_ros as p; [delattr(p, name) for name in list(vars(p)) if not name.startswith('__')]"
    use = "import os, pedbayes_ros.cli.main, pedbayes_ros.training.parts; print(os.environ['OPENBLAS_NUM_THREADS'])"
    bare = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    assert subprocess.check_output([sys.executable, "-c", f"{blank}; {use}"], env=bare, text=True) == "1\n"
    assert "__version__" not in (ROOT / "pedbayes_ros/__init__.py").read_text()


def test_colcon_test_has_the_tests_to_run():
    build = Path(sys.prefix) / "build/pedbayes_ros"
    if not build.is_dir():
        pytest.skip("needs the build of `make setup`")
    assert "pytest" in subprocess.check_output(["ctest", "--show-only"], cwd=build, text=True)
