import cv2
import numpy as np
import pytest
import yaml
from street import INFO

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.bag import write_bag
from pedbayes_ros.datasets.sequence import Shot
from pedbayes_ros.datasets.source import SourceOptions, open_sequence, read_labels


def grey(level):
    return np.full((48, 64, 3), level, np.uint8)


def levels(sequence):
    return [(shot.number, round(shot.read().mean())) for shot in sequence.shots()]


@pytest.fixture
def bag(tmp_path):
    pytest.importorskip("rosbags")
    write_bag(tmp_path / "bag", [Shot(n, n * 10**8, lambda n=n: grey(n), INFO) for n in (1, 2, 3)])
    return tmp_path / "bag"


def test_frames_come_in_natural_order_among_stray_files_and_the_assumed_rate_is_announced(tmp_path):
    for number in range(1, 12):
        cv2.imwrite(str(tmp_path / f"{number}.{'JPG' if number % 2 else 'png'}"), grey(10 * number))
    for stray in ("Thumbs.db", ".DS_Store", "._1.JPG", "notes.txt", "cover.png"):
        (tmp_path / stray).write_text("stray")
    sequence = open_sequence(tmp_path)
    assert levels(sequence) == [(number, 10 * number) for number in range(1, 12)]
    assert "cover.png" in sequence.notes[0] and "15 frames a second are assumed" in sequence.notes[1]
    assert levels(open_sequence(tmp_path, SourceOptions(frames=range(9, 11)))) == [(9, 90), (10, 100)]


@pytest.mark.parametrize(
    ("name", "cause"), [("absent", "does not exist"), (".", "holds no images"), ("a.mp4", "no video"), ("a.bag", "bag")]
)
def test_what_is_no_input_is_refused_by_name(tmp_path, name, cause):
    if name.startswith("a."):
        (tmp_path / name).write_text("text")
    with pytest.raises(InputError, match=cause) as refusal:
        open_sequence(tmp_path / name)
    assert str(tmp_path) in str(refusal.value)


@pytest.mark.parametrize("name", ["gt.txt", "labels.idl"])
def test_an_empty_file_of_labels_is_refused(tmp_path, name):
    cv2.imwrite(str(tmp_path / "1.png"), grey(9))
    (tmp_path / name).touch()
    with pytest.raises(InputError, match="labels nobody"):
        read_labels(open_sequence(tmp_path, SourceOptions(labels=tmp_path / name)))


def test_a_written_bag_reads_back_and_is_in_the_form_that_every_ros_plays(bag):
    sequence = open_sequence(bag)
    assert levels(sequence) == [(1, 1), (2, 2), (3, 3)] and next(sequence.shots()).info == INFO
    metadata = yaml.safe_load((bag / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert (metadata["storage_identifier"], metadata["version"]) == ("sqlite3", 8)


def test_a_bag_with_several_image_topics_lists_them_and_the_flag(tmp_path):
    rosbag2, typesys = pytest.importorskip("rosbags.rosbag2"), pytest.importorskip("rosbags.typesys")
    store, kind = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE), "sensor_msgs/msg/CompressedImage"
    header = store.types["std_msgs/msg/Header"](store.types["builtin_interfaces/msg/Time"](1, 0), "")
    with rosbag2.Writer(tmp_path / "two", version=8) as writer:
        for topic, level in (("/left", 50), ("/right", 90)):
            message = store.types[kind](header, "png", cv2.imencode(".png", grey(level))[1].ravel())
            writer.write(writer.add_connection(topic, kind, typestore=store), 1, store.serialize_cdr(message, kind))
    with pytest.raises(InputError, match="/left, /right: pick one with --image-topic"):
        open_sequence(tmp_path / "two")
    assert levels(open_sequence(tmp_path / "two", SourceOptions(image_topic="/right"))) == [(1, 90)]


def test_a_ros_1_bag_gives_its_image_and_calibration(data):
    pytest.importorskip("rosbags")
    (shot,) = open_sequence(next((data / "formats/ros1-bag").glob("*.bag"))).shots()
    assert shot.info.camera(shot.read().shape[1::-1], False).fx > 100


def test_ethz_as_published(data):
    sequence = open_sequence(data / "formats/ethz-bahnhof")
    labels = read_labels(sequence)
    assert [shot.number for shot in sequence.shots()] == list(range(11))
    assert labels.frames == set(range(1, 1000)) and (labels.rows[:, 4:6] >= 0).all()


def test_a_caviar_video_whose_header_miscounts_gives_every_frame(data):
    assert [shot.number for shot in open_sequence(data / "formats/caviar").shots()] == list(range(383))
    assert len(
        read_labels(
            open_sequence(data / "formats/caviar", SourceOptions(labels=next(data.glob("formats/caviar/*.xml"))))
        ).rows
    )
