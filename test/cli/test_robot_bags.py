"""`pedbayes run` on what a robot records: tf, depth, and somebody to follow."""

import json

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from driving import K, Robot, Walker
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from pedbayes_ros.cli.main import pedbayes

NEAR, FAR = Walker("red", 4, 0.7, height_m=1.55), Walker("blue", 6, -1)
FRAMES = 12
STORE = get_typestore(Stores.ROS2_JAZZY)


def new(name, *fields):
    return STORE.types[name.replace("/", "/msg/")](*fields)


def header(ns, frame):
    return new("std_msgs/Header", new("builtin_interfaces/Time", *divmod(ns, 10**9)), frame)


def link(ns, parent, child, shift, turn=(0, 0, 0, 1)):
    transform = new(
        "geometry_msgs/Transform", new("geometry_msgs/Vector3", *shift), new("geometry_msgs/Quaternion", *turn)
    )
    return new("tf2_msgs/TFMessage", [new("geometry_msgs/TransformStamped", header(ns, parent), child, transform)])


def record(path, scenery, frame_id="lens", tf="/tf", tf_frames=FRAMES):
    """tf and depth are recorded after their image."""
    with Writer(path, version=8) as writer:
        topics = {}

        def write(topic, ns, message):
            if topic not in topics:
                topics[topic] = writer.add_connection(topic, message.__msgtype__, typestore=STORE)
            writer.write(topics[topic], ns, STORE.serialize_cdr(message, message.__msgtype__))

        for n in range(FRAMES):
            ns, robot = 10**10 + n * 10**8, Robot(0.05 * n)
            head, whole = header(ns, frame_id), new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
            matrices = np.zeros(5), K.ravel(), np.eye(3).ravel(), np.zeros(12)
            write(
                "/r1/camera/camera_info",
                ns,
                new("sensor_msgs/CameraInfo", head, 480, 640, "plumb_bob", *matrices, 0, 0, whole),
            )
            write(
                "/r1/camera/image",
                ns,
                new("sensor_msgs/Image", head, 480, 640, "bgr8", 0, 1920, scenery.picture(robot, (NEAR, FAR)).ravel()),
            )
            millimetres = np.zeros((480, 640), "<u2")
            cv2.rectangle(
                millimetres, scenery.boxes(robot, [NEAR])[0, :4].astype(int), round(1e3 * (NEAR.x - robot.x)), -1
            )
            write(
                "/r1/depth/image",
                ns + 10**7,
                new("sensor_msgs/Image", head, 480, 640, "16UC1", 0, 1280, millimetres.view(np.uint8).ravel()),
            )
            if n < tf_frames:
                write(tf, ns + 2 * 10**8, link(ns, "odom", "base_link", (robot.x, 0, 0)))
        if tf_frames:
            write(f"{tf}_static", ns, link(0, "base_link", "camera_link", (0, 0, 0.6)))
            write(f"{tf}_static", ns, link(0, "camera_link", "lens", (0, 0, 0), (-0.5, 0.5, -0.5, 0.5)))


def run(folder, *words):
    command = ["run", folder / "bag", "--out", folder / "out", "--image-topic", "/r1/camera/image", *words]
    result = CliRunner().invoke(pedbayes, list(map(str, command)), catch_exceptions=False)
    return [json.loads(line) for line in (folder / "out/pedestrians.jsonl").read_text().splitlines()], result.output


@pytest.mark.parametrize(("frame_id", "tf"), [("lens", "/tf"), ("camera_link", "/r1/tf")])
def test_people_are_in_odom_and_tracked_in_the_frame_that_the_images_name(scenery, tmp_path, frame_id, tf):
    """From 0.6 m up, the feet's row gives the range to 8%. So the typical height counts too, and NEAR is 11% short."""
    record(tmp_path / "bag", scenery, frame_id, tf)
    line = run(tmp_path)[0][-1]
    assert line["world_frame"] == "odom" and "target" not in line
    found = sorted(one["position"] for one in line["people"])
    assert found == [pytest.approx((one.x, one.y, 0), abs=0.4) for one in (NEAR, FAR)]
    nearer = min((one["position"] for one in line["tracked"]), key=np.linalg.norm)
    assert nearer == pytest.approx((-0.7, 0.6, 3.45) if frame_id == "lens" else (3.45, 0.7, -0.6), abs=0.4)


def test_tf_that_stops_is_named_and_people_go_on_in_the_cameras_frame(scenery, tmp_path):
    record(tmp_path / "bag", scenery, tf_frames=5)
    lines, output = run(tmp_path)
    assert [lines[n]["world_frame"] for n in (4, -1)] == ["odom", "lens"] and len(lines[-1]["people"]) == 2
    assert "or has stopped" in output


def test_depth_is_read_from_the_bag(scenery, tmp_path):
    record(tmp_path / "bag", scenery, tf_frames=0)
    lines = (run(tmp_path, "--overwrite", *words)[0][-1] for words in ((), ("--depth", "/r1/depth/image")))
    without, with_depth = (abs(min(one["position"][2] for one in line["people"]) - 3.45) for line in lines)
    assert with_depth < 0.12 < without


@pytest.mark.parametrize("who", [NEAR, FAR])
def test_follow_marks_the_target(scenery, tmp_path, who):
    record(tmp_path / "bag", scenery)
    wanted = next(one["id"] for one in run(tmp_path)[0][-1]["people"] if abs(one["position"][1] - who.y) < 0.5)
    lines, _ = run(tmp_path, "--follow", wanted if who is FAR else 0, "--video", "--overwrite")
    assert {line["target"] for line in lines[3:]} == {wanted}
