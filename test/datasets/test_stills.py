import json

import cv2
import numpy as np
import pytest

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.stills import holds_stills, open_stills

BOX, ROW = [20, 10, 40, 80], "0.2 0.5 0.2 0.8"  # the same, in an image of 200x100
IMAGE = cv2.imencode(".png", np.zeros((100, 200, 3), np.uint8))[1].tobytes()


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def coco(image=None, classes=("car", "Person"), **annotation):
    person = {"id": 1, "image_id": 7, "category_id": 2, "bbox": BOX} | annotation
    others = [{"image_id": 7, "category_id": 1, "bbox": [0, 0, 9, 9]}, person | {"iscrowd": 1, "bbox": [1, 2, 3, 4]}]
    return json.dumps(
        {
            "images": [{"id": 7, "file_name": "a.png", "width": 200, "height": 100} | (image or {})],
            "categories": [{"id": number, "name": name} for number, name in enumerate(classes, 1)],
            "annotations": [person, *others],
        }
    )


LAYOUTS = {
    "COCO": {
        "annotations/instances_train2017.json": coco(),
        "annotations/instances_val2017.json": "",
        "train2017/a.png": IMAGE,
    },
    "COCO from CVAT": {"annotations/instances_default.json": coco(), "images/default/a.png": IMAGE},
    "COCO from Roboflow": {
        "train/_annotations.coco.json": coco(),
        "train/a.png": IMAGE,
        "valid/_annotations.coco.json": "",
    },
    "COCO from Windows": {"x.json": "\ufeff" + coco({"file_name": "images\\a.png"}), "images/a.png": IMAGE},
    "COCO with numbers as text": {"x.json": coco(iscrowd="0", bbox=list(map(str, BOX))), "a.png": IMAGE},
    "Ultralytics": {
        "data.yaml": "names: {0: car, 1: person}",
        "images/train/a.png": IMAGE,
        "images/val/b.png": IMAGE,
        "labels/train/a.txt": f"0 .5 .5 .1 .1\n1 {ROW}\n",
    },
    "YOLO from Roboflow": {
        "data.yaml": "names: ['pedestrians']",
        "train/images/a.png": IMAGE,
        "train/labels/a.txt": f"0 {ROW}",
        "test/images/b.png": IMAGE,
    },
    "Darknet": {"obj.names": "dog\r\nperson\r\n", "obj/a.png": IMAGE, "obj/a.txt": f"\ufeff1\t{ROW} 0.9\r\n\r\n"},
    "YOLO with polygons and no names": {"images/a.png": IMAGE, "labels/a.txt": "0 .1 .1 .3 .1 .3 .9 .1 .9"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_people_of_its_training_part(tmp_path, layout):
    assert holds_stills(write(tmp_path, LAYOUTS[layout]))
    (still,) = open_stills(tmp_path)
    assert still.size == (200, 100) and still.boxes == pytest.approx(np.array([BOX]))
    assert still.crowds.tolist() == ([[1, 2, 3, 4]] if "COCO" in layout else [])


def test_silhouettes_and_keypoints_are_read(tmp_path):
    labels = coco(segmentation=[[20, 10, 60, 10, 20, 90]], keypoints=[30, 20, 2] * 17)
    (person,) = open_stills(write(tmp_path, {"x.json": labels, "a.png": IMAGE}) / "x.json")[0].people
    assert person.polygons[0].tolist() == [[20, 10], [60, 10], [20, 90]]
    assert person.keypoints[16].tolist() == [30, 20, 2]


def test_a_class_list_in_capitals_is_still_yaml(tmp_path):
    write(tmp_path, {"DATA.YAML": "names:\n  0: car\n  1: person", "a.png": IMAGE, "a.txt": f"1 {ROW}"})
    assert open_stills(tmp_path / "DATA.YAML")[0].boxes == pytest.approx(np.array([BOX]))


def test_an_image_without_a_text_file_shows_nobody(tmp_path):
    stills = open_stills(write(tmp_path, {"images/a.png": IMAGE, "images/b.png": IMAGE, "labels/b.txt": f"0 {ROW}"}))
    assert [len(still.people) for still in stills] == [0, 1]


def test_a_labelled_sequence_with_a_stray_json_file_is_no_set_of_stills(tmp_path):
    assert not holds_stills(write(tmp_path, {"gt/gt.txt": "", "notes.json": "{}"}))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"x.json": coco()[:-9], "a.png": IMAGE}, "line 1, or is no JSON file in COCO's format"),
        ({"x.json": "{}"}, "it lacks 'categories'"),
        ({"x.json": coco()}, "lists the image a.png"),
        ({"x.json": coco(), "a.png": IMAGE[:40]}, "a.png: the data is no whole"),
        ({"x.json": coco({"width": 100, "height": 200}), "a.png": IMAGE}, "is 200x100, but"),
        ({"x.json": coco(classes=("car", "bus")), "a.png": IMAGE}, "no class of people among car, bus"),
        ({"x.json": coco(bbox=[0.1, 0.1, 0.2, 0.8]), "a.png": IMAGE}, "in pixels"),
        ({"x.json": coco(image_id="7"), "a.png": IMAGE}, "not listed"),
        ({"x.json": "", "y.json": ""}, "name one"),
        ({"images/a.png": IMAGE, "labels/a.txt": "0 40 50 40 80"}, "a.txt, line 1.*from 0 to 1"),
        ({"images/a.png": IMAGE, "labels/a.txt": "\n0 0,2 0,5 0,2 0,8"}, "line 2"),
        ({"images/a.png": IMAGE, "labels/a.txt": "0 .2 .5"}, "centre, width and height"),
        ({"images/a.png": IMAGE, "labels/a.txt": f"3 {ROW}"}, "which class is a person"),
        ({"data.yaml": "nc: 1"}, "under `names`"),
        ({"data.yaml": "names: [person]"}, "no images"),
    ],
)
def test_bad_stills_are_refused_with_the_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        open_stills(write(tmp_path, files))
