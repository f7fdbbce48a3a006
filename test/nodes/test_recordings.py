"""What the nodes publish, recorded in a bag, and what release 0.1.0 left with its users."""

import json
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from rig import PEDBAYES, PEOPLE, sees

from pedbayes_ros.datasets.bag_files import RELEASED_TYPES, rosbags
from pedbayes_ros.ros import topics

serialization = pytest.importorskip("rclpy.serialization")
ROOT = Path(__file__).parents[2]


def released(path, commit="a0b2277"):
    shown = subprocess.run(["git", "show", f"{commit}:{path}"], cwd=ROOT, capture_output=True, text=True)
    if shown.returncode:
        pytest.skip("needs the repository's history, which holds the releases")
    return shown.stdout


def fields_of(definition):
    lines = (" ".join(line.partition("#")[0].split()) for line in definition.splitlines())
    return ", ".join(line for line in lines if line and "=" not in line)


@pytest.mark.parametrize("name", RELEASED_TYPES)
def test_the_released_messages_keep_their_fields_and_constants(name):
    now, then = (ROOT / f"msg/{name}.msg").read_text(), released(f"msg/{name}.msg")
    assert fields_of(now) == fields_of(then) == RELEASED_TYPES[name]
    assert re.findall(r"\w+=\d+", now) == re.findall(r"\w+=\d+", then)


@pytest.mark.parametrize("path", ["msg/CameraPose.msg", "msg/People.msg", "msg/Person.msg", "srv/Follow.srv"])
def test_those_of_0_2_0_keep_theirs(path):
    assert fields_of((ROOT / path).read_text()) == fields_of(released(path, "820f6ad"))


def test_the_released_example_still_prints_a_range(rig):
    rig.process(sys.executable, "-u", "-c", released("examples/nearest_person.py"))
    rig.graph(one_process=True)
    rig.until(lambda: re.search(r"nearest: [45]\.", rig.log), rig.camera().send)


def test_the_released_image_example_still_draws(rig):
    pytest.importorskip("message_filters", reason="needs ROS's message_filters")
    drawn = rig.listen(topics.Topic("people_image", "sensor_msgs/Image", ""))
    rig.process(sys.executable, "-c", released("examples/image_with_detections.py"))
    rig.graph(one_process=True)
    rig.until(lambda: drawn, rig.camera().send)


def test_eval_and_the_video_work_from_a_recording_without_definitions(rig, tmp_path):
    heard = {topic: rig.listen(topic) for topic in (topics.VALIDATED, topics.TRACKED, topics.FRAME)}
    camera, images, library = rig.camera(), [], rosbags()
    rig.graph(one_process=True)
    rig.until(lambda: all(heard.values()) and sees(heard[topics.TRACKED])(), camera.send)
    for _ in range(6):
        camera.send()
        rig.until_answered(camera, *heard.values())
        images.append(camera.last)
    recorded = {"/camera/image_raw": images} | {f"/{topic.name}": found[-6:-1] for topic, found in heard.items()}
    with library.Writer(bag := tmp_path / "bag", version=8) as writer:
        for name, messages in recorded.items():
            kind = type(messages[0])
            connection = writer.add_connection(
                name, f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}", typestore=library.types
            )
            for n, message in enumerate(messages):
                writer.write(connection, n + 1, serialization.serialize_message(message))
    with sqlite3.connect(bag / "bag.db3") as database:  # as Humble records
        database.execute("DELETE FROM message_definitions")
    labels = [
        (n, i, *np.add(rig.street.box(person), (1, 1, 0, 0)), 1)
        for n in range(1, 7)
        for i, person in enumerate(PEOPLE, 1)
    ]
    np.savetxt(tmp_path / "gt.txt", labels, "%g", ",")

    words = "eval", bag, bag, "--labels", tmp_path / "gt.txt", "--topic", "tracked"
    done = subprocess.run([*PEDBAYES, *words], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["q"] == 100 and "5 of the 6 labelled frames" in done.stderr
    subprocess.run([*PEDBAYES, "video", bag, "--out", tmp_path / "a.mp4"], check=True)
    film = cv2.VideoCapture(str(tmp_path / "a.mp4"))
    assert film.get(cv2.CAP_PROP_FRAME_COUNT) == 5 and np.ptp(film.read()[1][:, 640:], axis=2).max() > 80
