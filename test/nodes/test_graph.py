"""The whole graph: outputs, restarts, namespaces and shutdown."""

import array
import signal
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from driving import stops
from rig import PEDBAYES, PEOPLE, sees, sees_after
from streaming import serving
from street import Person

from pedbayes_ros.intake.encodings import decode
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.launching.graph import NODES
from pedbayes_ros.ros.messages.images import header_of, stamp_of

EXAMPLES = Path(__file__).parents[2] / "examples"


def ids(message):
    return {one.id for one in message.detections}


def flat_depth(millimetres, stamp_ns):
    data = array.array("B", np.full(160 * 120, millimetres, "<u2").tobytes())
    return topics.DEPTH.load()(
        header=header_of(stamp_ns, "lens"), width=160, height=120, step=320, encoding="16UC1", data=data
    )


def running(rig, kind="moving", one_process=True, **arguments):
    tracked, camera = rig.listen(topics.TRACKED), rig.camera()
    graph = rig.graph(kind, one_process=one_process, **arguments)
    rig.until(sees(tracked), camera.send)
    return tracked, camera, graph


@pytest.mark.parametrize("one_process", [False, True])
def test_every_node_reports_its_rates_latency_counts_and_ground(rig, one_process):
    _, camera, _ = running(rig, "static", one_process)
    counts = {"detector": "candidates", "background": "settled", "reidentifier": "tracked"}
    counts |= {"localiser": "localised", "validator": "validated"}

    def has_settled(node):
        has_ground = rig.value(node, "ground").startswith("people")
        return has_ground and rig.value(node, "latency_ms") and rig.status(node).message == "OK"

    rig.until(lambda: all(map(has_settled, counts)), camera.send)
    for node, count in counts.items():
        assert float(rig.value(node, "output_hz")) > 0 and rig.value(node, "dropped") and rig.value(node, count)
        assert rig.value(node, "calibrated") == "True"


def test_obstacles_are_rings_around_people_empty_for_nobody_a_stop_when_blind_and_withheld_uncalibrated(rig):
    clouds = rig.listen(topics.OBSTACLES)
    tracked, camera, _ = running(rig)
    rig.until(lambda: clouds and clouds[-1].width == 48, camera.send)
    rings = np.frombuffer(clouds[-1].data, "<f4").reshape(2, 24, 3)
    centres = sorted(rings.mean(axis=1).tolist())
    assert centres == [pytest.approx((person.x, 0.7, person.z), abs=0.5) for person in PEOPLE]
    camera.people = ()
    rig.until(lambda: clouds[-1].width == 0, camera.send)
    frozen, black = rig.street.picture(), np.zeros((480, 640, 3), np.uint8)
    for cause, picture in {"black": black, "saturated": black + 255, "covered": black + 99, "frozen": frozen}.items():
        rig.until(lambda c=cause: rig.says("detector", c), lambda p=picture: camera.send(p))
        rig.until_answered(camera, tracked, clouds)
        assert tracked[-1].status == tracked[-1].BLIND and stops(clouds[-1])
    camera.info = type(camera.info)(640, 480, (0.0,) * 9)
    rig.until(lambda: rig.says("detector", "no valid K") and rig.says("reidentifier", "no obstacles"), camera.send)
    rig.until_answered(camera, tracked)
    assert tracked[-1].status == tracked[-1].NO_CALIBRATION and stamp_of(clouds[-1]) < camera.stamp_ns


def test_paths_lead_on_along_a_walkers_way_and_hold_no_line_when_blind(rig):
    paths = rig.listen(topics.PATHS)
    _, camera, _ = running(rig, foresight_s=2)
    rig.until(lambda: paths, camera.send)
    camera.stamp_ns += 10**10
    for step in range(20):
        camera.people = [Person("blue", -2 + 0.1 * step, 6)]
        camera.send()
        rig.until_answered(camera, paths)
    across = np.sort(np.frombuffer(paths[-1].data, "<f4")[::3])
    assert across[[0, -1]] == pytest.approx([-0.4, 2.2], abs=0.35) and np.diff(across).max() < 0.1
    camera.stamp_ns += 10**10
    camera.send(np.zeros((480, 640, 3), np.uint8))
    rig.until_answered(camera, paths)
    assert paths[-1].width == 0


def test_the_cloud_holds_a_near_person_in_every_frame_that_validates_them(rig):
    clouds, validated = rig.listen(topics.OBSTACLES), rig.listen(topics.VALIDATED)
    _, camera, _ = running(rig)
    rig.until(lambda: clouds and validated, camera.send)
    camera.people, first_ns = (Person("dark", 0, 0.9),), camera.stamp_ns + 10**10
    camera.stamp_ns = first_ns  # a new epoch, in which nobody has an id yet
    for _ in range(6):
        camera.send()
        rig.until_answered(camera, clouds, validated)
        points = np.frombuffer(clouds[-1].data, "<f4").reshape(-1, 3)
        assert len(validated[-1].detections) == 1 and len(points) == 24 and points[:, 2].min() < 1.5


def test_without_tf_people_are_in_the_cameras_frame_and_diagnostics_say_so(rig):
    people = rig.listen(topics.PEOPLE)
    _, camera, _ = running(rig)
    rig.until(lambda: people and len(people[-1].people) == 2 and rig.value("detector", "pose"), camera.send)
    assert people[-1].header.frame_id == "lens" and "from the background's flow" in rig.value("detector", "pose")
    found = sorted((one.position.x, one.position.z) for one in people[-1].people)
    assert found == [pytest.approx((person.x, person.z), abs=0.6) for person in PEOPLE]
    rig.until(
        lambda: rig.says("detector", "sounds like a body frame"),
        lambda: camera.send(header=header_of(camera.stamp_ns + 10**8, "camera_link")),
    )


@pytest.mark.parametrize("is_late", [False, True])
def test_depth_measures_the_range_in_either_order_and_a_wrong_topic_is_named(rig, is_late):
    short, depths = Person("dark", 0, 4, height_m=1.55), rig.node.create_publisher(topics.DEPTH.load(), "/depth", 10)
    people, camera = rig.listen(topics.PEOPLE), rig.camera(people=(short,))
    rig.graph(depth="/depth", one_process=True)
    rig.until(lambda: rig.says("detector", "depth images are not used") and people, camera.send)

    def range_m(has_depth):
        """In an epoch of its own."""
        camera.stamp_ns += 10**10
        for _ in range(8):
            sends = [camera.send, partial(depths.publish, flat_depth(4000, camera.stamp_ns + 10**8))][: 1 + has_depth]
            for send in sends if is_late else reversed(sends):
                send()
            rig.until_answered(camera, people)
        return people[-1].people[0].position.z

    rig.until(depths.get_subscription_count)
    assert abs(range_m(True) - 4) < abs(range_m(False) - 4) / 2


def test_markers_and_the_debug_image_show_the_people(rig):
    markers, pictures, frames = (rig.listen(topic) for topic in (topics.MARKERS, topics.DEBUG_IMAGE, topics.FRAME))
    tracked, camera, _ = running(rig)
    rig.until(lambda: pictures and markers and len(markers[-1].markers) == 7, camera.send)
    rig.until_answered(camera, pictures, frames)
    assert {marker.ns for marker in markers[-1].markers} == {"", "id", "body", "ellipse"}
    assert pictures[-1].width == 640 + 480  # with the view from above
    changed = (decode(pictures[-1])[:, :640] != decode(frames[-1])).any(axis=2)
    assert all(changed[round(one.top + one.height / 2), round(one.left)] for one in tracked[-1].detections)


def test_each_lap_of_a_looping_bag_with_drops_starts_afresh(rig):
    tracked, camera, _ = running(rig, "static", one_process=False)
    rng, laps = np.random.default_rng(0), []
    for _ in range(3):
        camera.stamp_ns = 10**9
        for _ in range(25):
            camera.send() if rng.random() < 0.7 else camera.message()
            rig.spin(0.05)
        camera.send()
        rig.until_answered(camera, tracked)
        laps.append(tracked[-1])
    assert len({lap.scene.epoch for lap in laps}) == 3 and len(set.union(*map(ids, laps))) == 6


@pytest.mark.parametrize(
    ("sim_time", "clock", "period_s"), [(False, False, 0.0), (True, False, 0.2), (True, True, 0.0)]
)
def test_velocities_come_from_stamps_alone(rig, sim_time, clock, period_s):
    tracked, camera, _ = running(rig, use_sim_time=sim_time)
    kind = topics.Topic("/clock", "rosgraph_msgs/Clock", "").load()
    ticks, camera.stamp_ns = rig.node.create_publisher(kind, "/clock", 1), 10**9
    for step in range(20):
        camera.people = [Person("blue", -1 + 0.1 * step, 6)]
        camera.send()
        if clock:
            ticks.publish(kind(clock=tracked[-1].header.stamp))
        rig.until_answered(camera, tracked)
        rig.spin(period_s)
    assert tracked[-1].detections[0].velocity.x == pytest.approx(1.0, abs=0.15)


def test_output_resumes_after_each_node_is_killed_and_no_id_goes_to_somebody_else(rig):
    tracked, camera, graph = running(rig, "static", one_process=False)
    for name in NODES["static"]:
        before, killed_ns = ids(tracked[-1]), camera.stamp_ns
        graph.processes[name].kill()
        graph.processes[name].wait()
        camera.people = [
            Person(who, x, 6)
            for who, x in zip(
                ("blue", "striped") if camera.people[0].who == "dark" else ("dark", "red"), (-2.5, 2.5), strict=True
            )
        ]
        camera.stamp_ns += 2 * 10**9 if name != "reidentifier" else 0
        graph.start(name)
        rig.until(sees_after(tracked, killed_ns), camera.send)
        assert not ids(tracked[-1]) & before, name


def test_a_node_whose_input_stops_names_it_and_validated_does_not_wait_for_the_reidentifier(rig):
    validated = rig.listen(topics.VALIDATED)
    _, camera, graph = running(rig, one_process=False)
    graph.processes["reidentifier"].send_signal(signal.SIGSTOP)
    validated.clear()
    rig.until(lambda: len(validated) > 20, camera.send)
    graph.processes["reidentifier"].send_signal(signal.SIGCONT)
    graph.processes["localiser"].terminate()
    rig.until(
        lambda: rig.says("validator", "/pedestrians/localised") and rig.says("validator", "start the node"), camera.send
    )


def test_the_static_graph_on_a_moving_camera_says_which_launch_file_to_use(rig):
    tracked, camera, _ = running(rig, "static")

    def send():
        camera.send(
            rig.street.picture(
                PEOPLE, shift=(round(60 * np.sin(camera.stamp_ns / 4e8)), camera.stamp_ns // 10**8 % 2 * 4)
            )
        )

    rig.until(lambda: rig.says("background", "moving_camera.launch.py"), send, 0.05)
    assert tracked[-1].detections


def test_a_node_names_input_that_it_mostly_drops_and_frames_of_another_camera(rig):
    candidates, poses, camera = rig.listen(topics.CANDIDATES), rig.listen(topics.POSE), rig.camera()
    detector = rig.graph(only=["detector", "localiser"]).processes["detector"]
    rig.until(lambda: candidates and poses, camera.send)
    poses[0].header = candidates[0].header
    detector.terminate()
    frames, boxes, origins = (
        rig.node.create_publisher(t.load(), t.name, 10) for t in (topics.FRAME, topics.CANDIDATES, topics.POSE)
    )

    def send(shape):
        frames.publish(camera.message(np.zeros(shape, np.uint8), header=candidates[0].header))
        origins.publish(poses[0])
        for _ in range(4):
            boxes.publish(candidates[0])

    rig.until(lambda: rig.says("localiser", "free a core"), lambda: send((480, 640, 3)))
    rig.until(lambda: rig.says("localiser", "a namespace of their own"), lambda: send((9, 9, 3)))


def test_two_cameras_run_side_by_side(rig):
    cameras = {"front": rig.camera("/front/camera"), "rear": rig.camera("/rear/camera", people=PEOPLE[:1])}
    heard = {name: rig.listen(topics.TRACKED, f"/{name}") for name in cameras}
    for name in cameras:
        rig.graph(
            one_process=name == "rear",
            namespace=name,
            image="camera/image_raw",
            pedbayes_params_file=EXAMPLES.parent / "config/pedbayes.yaml",
        )
    rig.until(
        lambda: sees(heard["front"], 2)() and sees(heard["rear"], 1)(), lambda: [c.send() for c in cameras.values()]
    )
    rig.until(lambda: rig.status("front/detector") and rig.status("rear/detector"))


@pytest.mark.parametrize(
    ("number", "busy", "one_process"),
    [(signal.SIGINT, True, True), (signal.SIGTERM, True, False), (signal.SIGINT, False, True)],
)
def test_a_signal_ends_every_node_cleanly(rig, number, busy, one_process):
    _, camera, graph = running(rig, "static", one_process)
    rig.until(lambda: rig.status("background"), camera.send)  # the last node is up, which no result waits for
    camera.send() if busy else rig.spin(0.5)
    for process in graph.processes.values():
        process.send_signal(number)
    rig.until(lambda: all(p.poll() == 0 for p in graph.processes.values()), busy and camera.send)


def test_the_nearest_person_example_prints_a_range(rig):
    rig.process(sys.executable, EXAMPLES / "nearest_person.py")
    _, camera, _ = running(rig)
    rig.until(lambda: "nearest: 5." in rig.log or "nearest: 4." in rig.log, camera.send)


def test_the_image_example_draws_the_people(rig):
    pytest.importorskip("message_filters", reason="needs ROS's message_filters")
    drawn = rig.listen(topics.Topic("people_image", "sensor_msgs/Image", ""))
    rig.process(sys.executable, EXAMPLES / "image_with_detections.py")
    _, camera, _ = running(rig)
    rig.until(lambda: drawn and (decode(drawn[-1]) == (0, 255, 0)).all(axis=2).sum() > 1000, camera.send)


def test_replay_publishes_a_stream(rig):
    tracked = rig.listen(topics.TRACKED)
    rig.graph(one_process=True)
    with serving(lambda: rig.street.picture(PEOPLE)) as url:
        replay = rig.process(*PEDBAYES, "replay", url)
        rig.until(lambda: tracked and len(tracked[-1].detections) == 2)
        replay.send_signal(signal.SIGINT)
        assert replay.wait() == 0
