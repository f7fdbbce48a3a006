"""Writes the stills that the default model learns from, as COCO files. docs/model.md names the repositories.

The publishers' labels are kept. Where a set leaves people out or boxes whole groups, the teacher, DETR, completes it:
those rows are model-labelled, and are marked so.
"""

import argparse
import csv
import itertools
import json
import re
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from benchmarks.detr import PeopleDetr
from pedbayes_ros.core.boxes import area, around, intersection, iou, suppress

LONGEST_SIDE_PX = 512
SURE_SCORE = 0.93  # the teacher's probabilities run high
SHAPES = (4 / 3, 0.4), (3 / 4, 0)  # of a square copy: its width over its height, and a bonus for the commoner
ARMS = slice(7, 11)  # among the keypoints


class CocoWriter:
    def __init__(self, folder, weight):
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._images, self._annotations, self._weight = folder, [], [], weight

    def add(self, name, image, annotations):
        number = len(self._images) + 1
        cv2.imwrite(str(self._folder / f"{name}.jpg"), image, [cv2.IMWRITE_JPEG_QUALITY, 93])
        self._images.append({"id": number, "file_name": f"{name}.jpg", "sampling_weight": self._weight})
        self._annotations += [{"iscrowd": 0, **row, "image_id": number, "category_id": 1} for row in annotations]

    def close(self):
        content = {"images": self._images, "annotations": self._annotations}
        content["categories"] = [{"id": 1, "name": "person"}]
        (self._folder / "annotations.json").write_text(json.dumps(content))


def rows_in(path, columns):
    lines = path.read_text().splitlines() if path.exists() else []
    return np.array([line.split()[:columns] for line in lines if line.strip()], float).reshape(-1, columns)


def boxes_in(path, image):
    shares = rows_in(path, 5)
    return around(shares[:, 1:3], shares[:, 3:5]) * np.tile(image.shape[1::-1], 2)


def labels_of(image_path):
    return image_path.parent.parent / "labels" / f"{image_path.stem}.txt"


def with_keypoints(annotations, path, image):
    """COCO's keypoints are published apart from these copies' boxes, and are paired with them by overlap."""
    keypoints = rows_in(path, 56)[:, 5:].reshape(-1, 17, 3) * (*image.shape[1::-1], 1)
    for box, points in zip(boxes_in(path, image), keypoints, strict=True):
        overlaps = iou(box[None], np.reshape([row["bbox"] for row in annotations], (-1, 4)))[0]
        if overlaps.max(initial=0) > 0.7:
            annotations[overlaps.argmax()] |= {"keypoints": points.round(1).ravel().tolist(), "iscrowd": 0}
    return annotations


def without_fragments(annotations, image):
    """COCO calls a hand beside a pizza a person. A large box with no joint but an arm's is such a fragment."""
    for row in annotations:
        labelled = np.reshape(row.get("keypoints", np.zeros(51)), (17, 3))[:, 2] > 0
        if np.divide(row["bbox"][2:], image.shape[1::-1]).max() > 0.2 and not np.delete(labelled, ARMS).any():
            row["iscrowd"] = 1
    return annotations


def completed(labelled, found, scores):
    """The labels, with the people whom the teacher adds. What is in doubt becomes a crowd, which teaches nothing."""
    labelled = labelled[suppress(labelled, area(labelled), 0.7, len(labelled))]
    is_person, sure = (iou(labelled, found) > 0.6).any(axis=1), found[scores > SURE_SCORE]
    is_explained = (intersection(labelled, sure) > 0.8 * area(sure)).any(axis=1)  # a group, or a loose box
    rows = [{"bbox": box.tolist()} for box in labelled[is_person]]
    rows += [{"bbox": box.tolist(), "iscrowd": 1} for box in labelled[~is_person & ~is_explained]]
    for i in np.flatnonzero((iou(found, labelled[is_person]) < 0.55).all(axis=1)):
        rows.append({"bbox": found[i].tolist(), "iscrowd": int(scores[i] <= SURE_SCORE), "model_labelled": True})
    return rows


def shrunk(path):
    image = cv2.imread(str(path))
    zoom = min(LONGEST_SIDE_PX / max(image.shape), 1)
    return cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)


def unstretched(path, teacher):
    """A square copy of a photograph, as landscape or as portrait: the teacher is surer of its true shape."""
    square, tries = shrunk(path), []
    for aspect, bonus in SHAPES:
        image = cv2.resize(square, None, fx=aspect**0.5, fy=aspect**-0.5)
        found, scores = teacher.detect(image)
        sureness = -np.log(1.0001 - scores[:2]).mean() if len(scores) else 0
        tries.append((sureness + bonus, image, completed(boxes_in(labels_of(path), image), found, scores)))
    return max(tries, key=lambda one: one[0])[1:]


def coco_val(downloads, data):
    """Ids that divide by 4 are kept for testing."""
    root = downloads / "coco_yolo" / "coco"
    published = json.loads((root / "annotations" / "instances_val2017.json").read_text())["annotations"]
    with (data / "coco-crowd-rows.csv").open() as file:
        crowds = {(Path(name).stem, row) for name, row in csv.reader(file)}
    for path in sorted(root.glob("images/*/*.jpg")):
        if int(path.stem) % 4 == 0:
            continue
        image = cv2.imread(str(path))
        rows = [row for row in published if row["image_id"] == int(path.stem)]
        if not rows:
            boxes = boxes_in(root / "labels" / path.parent.name / f"{path.stem}.txt", image)
            rows = [{"bbox": b.tolist(), "iscrowd": int((path.stem, str(i)) in crowds)} for i, b in enumerate(boxes)]
        rows = with_keypoints(rows, downloads / "yolov7_for_baseball/labels/val2017" / f"{path.stem}.txt", image)
        yield path.stem, image, without_fragments(rows, image)


def squares(downloads, pattern):
    paths = sorted(downloads.glob("human-dataset/*/images/*.jpg"))
    return {found[1]: path for path in paths if (found := re.match(f"({pattern})_(jpg|png)", path.name))}


def coco_train(downloads, teacher):
    for name, path in squares(downloads, r"\d{12}").items():
        keypoints = downloads / "yolov7_for_baseball/labels/train2017" / f"{name}.txt"
        if keypoints.exists():  # and so it is none of the test's pictures
            image, rows = unstretched(path, teacher)
            yield name, image, with_keypoints(rows, keypoints, image)


def from_squares(paths, teacher):
    for name, path in paths.items():
        yield name, *unstretched(path, teacher)


def as_they_are(paths, teacher, labelled=True):
    for path in paths:
        image = shrunk(path)
        boxes = boxes_in(labels_of(path), image) if labelled else np.zeros((0, 4))
        yield path.name.replace(".", "_"), image, completed(boxes, *teacher.detect(image))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with coco-crowd-rows.csv")
    parser.add_argument("downloads", type=Path, help="the folder with a clone of each repository of images")
    parser.add_argument("out", type=Path)
    parser.add_argument("--most", type=int, help="stills of each set, for a trial")
    arguments = parser.parse_args()
    downloads, teacher = arguments.downloads, PeopleDetr()
    indoor = sorted(downloads.glob("DEEPSORT_FINAL/person-1/*/images/*.jpg"))[::12]  # neighbours are near duplicates
    interiors = sorted(downloads.glob("DoorDetect-Dataset/images/*"))
    flickr = {path.stem: path for path in sorted(downloads.glob("Image-Text-Matching/data/images/*.jpg"))}
    sets = {  # with the weight by which each one's stills are drawn
        "coco-val2017": (2.5, coco_val(downloads, arguments.data)),
        "coco-train2017": (2, coco_train(downloads, teacher)),
        "open-images": (1, from_squares(squares(downloads, "[0-9a-f]{16}"), teacher)),
        "portraits": (1, from_squares(squares(downloads, "[0-9a-f]{40}"), teacher)),
        "crossings": (1.5, from_squares(squares(downloads, r"\w+_all_data--\d+-"), teacher)),
        "roboflow-person": (0.5, as_they_are(indoor, teacher)),
        "door-detect": (2, as_they_are(interiors, teacher, labelled=False)),
        "flickr8k": (0.6, from_squares(flickr, teacher)),
    }
    for name, (weight, stills) in sets.items():
        writer = CocoWriter(arguments.out / name, weight)
        for still in tqdm(itertools.islice(stills, arguments.most), name, disable=None):
            writer.add(*still)
        writer.close()


if __name__ == "__main__":
    main()
