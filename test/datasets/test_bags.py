"""Bags as recorders leave them."""

import re

import numpy as np
import pytest
from street import K

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.source import open_sequence

rosbag2, typesys = pytest.importorskip("rosbags.rosbag2"), pytest.importorskip("rosbags.typesys")
STORE, COUNT = typesys.get_typestore(typesys.Stores.ROS2_JAZZY), 12
PLAIN = {"/camera/image_raw": "/camera/camera_info"}
REALSENSE = {
    "/device_0/sensor_1/Color_0/image/data": "/device_0/sensor_1/Color_0/info/camera_info",
    "/device_0/sensor_0/Depth_0/image/data": "/device_0/sensor_0/Depth_0/info/camera_info",
}


def new(name, *fields):
    return STORE.types[name.replace("/", "/msg/")](*fields)


def record(path, cameras=PLAIN, storage="MCAP", lens="plumb_bob"):
    """The first camera has the focal length of K, and the others twice that."""
    with rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage]) as writer:
        connections = {}
        for n in range(COUNT):
            header = new("std_msgs/Header", new("builtin_interfaces/Time", 1, n), "lens")
            image = new("sensor_msgs/Image", header, 480, 640, "mono8", 0, 640, np.full(640 * 480, n, np.uint8))
            for place, (image_topic, info_topic) in enumerate(cameras.items()):
                k, roi = np.array([(1 + place) * K[0], *K[1:]]), new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
                matrices = np.zeros(5), k, np.eye(3).ravel(), np.zeros(12)
                info = new("sensor_msgs/CameraInfo", header, 480, 640, lens, *matrices, 0, 0, roi)
                for topic, message in ((info_topic, info), (image_topic, image)):
                    if topic and topic not in connections:
                        connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=STORE)
                    if topic:
                        writer.write(connections[topic], 10**9 + n, STORE.serialize_cdr(message, message.__msgtype__))
    return path


def frames(path):
    """Each one's grey level and focal length."""
    return [(shot.read()[0, 0, 0], shot.info.camera((640, 480), False).fx) for shot in open_sequence(path).shots()]


WHOLE = [(n, K[0]) for n in range(COUNT)]


def test_a_cameras_own_recording_gives_its_colour_images_and_their_calibration(tmp_path):
    assert frames(record(tmp_path / "bag", REALSENSE, lens="Inverse Brown Conrady")) == WHOLE


def test_another_cameras_calibration_is_not_taken(tmp_path):
    bag = record(tmp_path / "bag", dict(zip(REALSENSE, (None, list(REALSENSE.values())[1]), strict=True)))
    assert next(open_sequence(bag).shots()).info is None


def test_our_own_images_in_a_bag_need_no_choice(tmp_path):
    assert frames(record(tmp_path / "bag", PLAIN | {"/pedestrians/frame": None})) == WHOLE


def test_a_bag_after_humbles_reindex_is_read(tmp_path):
    metadata = record(tmp_path / "bag") / "metadata.yaml"
    metadata.write_text(re.sub(r"storage_identifier: .*", 'storage_identifier: ""', metadata.read_text()))
    assert frames(tmp_path / "bag") == WHOLE


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_the_files_of_a_bag_without_metadata_are_read_in_their_order(tmp_path, storage):
    bag = record(tmp_path / "bag", storage=storage)
    (bag / "metadata.yaml").unlink()
    (file,) = bag.iterdir()
    file.with_stem("bag_1").write_bytes(file.read_bytes())
    assert frames(bag) == WHOLE * 2


def test_a_killed_recorders_mcap_is_read_as_far_as_it_goes_and_is_left_as_it_was(tmp_path, capsys):
    bag = record(tmp_path / "bag")
    (bag / "metadata.yaml").unlink()
    (file,) = bag.iterdir()
    file.write_bytes(cut := file.read_bytes()[: file.stat().st_size * 3 // 4])
    assert frames(bag) == WHOLE[:8] and "never closed" in capsys.readouterr().err and file.read_bytes() == cut


def test_an_unclosed_ros_1_bag_gets_its_remedy(tmp_path):
    (tmp_path / "a.bag.active").write_bytes(b"#ROSBAG V2.0\n")
    with pytest.raises(InputError, match="rosbag reindex"):
        open_sequence(tmp_path / "a.bag.active")
