"""Writes the stills that the default model learns from, as COCO files. docs/model.md names the repositories.

The publishers' labels are kept. Where a set leaves people out or boxes whole groups, a teacher, YOLOX, completes it:
those rows are model-labelled, and are marked so.
"""

import argparse
import csv
import json
import re
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from pedbayes_ros.core.boxes import area, around, intersection, iou, suppress
from pedbayes_ros.datasets.masked import read_masked_images
from pedbayes_ros.detection.onnx import OnnxDetector

LONGEST_SIDE_PX = 640
SURE_SCORE, POSSIBLE_SCORE = 0.65, 0.3  # of the teacher
ARMS = slice(7, 11)  # among the keypoints


class CocoWriter:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._images, self._annotations = folder, [], []

    def add(self, name, image, annotations):
        number = len(self._images) + 1
        cv2.imwrite(str(self._folder / f"{name}.jpg"), image, [cv2.IMWRITE_JPEG_QUALITY, 93])
        self._images.append({"id": number, "file_name": f"{name}.jpg", "width": image.shape[1], "height": len(image)})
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
        if overlaps.max(initial=0) > 0.8:
            annotations[overlaps.argmax()] |= {"keypoints": points.round(1).ravel().tolist(), "iscrowd": 0}
    return annotations


def without_fragments(annotations, image):
    """COCO calls a hand beside a pizza a person. A large box with no joint but an arm's is such a fragment."""
    for row in annotations:
        labelled = np.reshape(row.get("keypoints", np.zeros(51)), (17, 3))[:, 2] > 0
        if max(row["bbox"][2:]) > 0.25 * min(image.shape[:2]) and not np.delete(labelled, ARMS).any():
            row["iscrowd"] = 1
    return annotations


def completed(labelled, found, scores):
    """The labels, with the people whom the teacher adds. What is in doubt becomes a crowd, which teaches nothing."""
    labelled = labelled[suppress(labelled, area(labelled), 0.7, len(labelled))]
    overlaps = iou(labelled, found)
    inside = intersection(labelled, found) > 0.8 * area(found)
    is_group = (inside & (scores > 0.5)).sum(axis=1) >= 2
    is_group &= (overlaps * (scores > 0.4)).max(axis=1, initial=0) < 0.65
    is_person = (overlaps.max(axis=1, initial=0) > 0.4) & ~is_group
    rows = [{"bbox": box.tolist(), "iscrowd": int(not sure)} for box, sure in zip(labelled, is_person, strict=True)]
    for i in np.flatnonzero((overlaps[is_person].max(axis=0, initial=0) < 0.45) & (scores > POSSIBLE_SCORE)):
        rows.append({"bbox": found[i].tolist(), "iscrowd": int(scores[i] < SURE_SCORE), "model_labelled": True})
    return rows


def unstretched(path, teacher):
    """A square copy of a photograph, as landscape or as portrait, whichever the teacher finds its people clearer in."""
    square, tries = cv2.imread(str(path)), []
    for size, bonus in (((544, 392), 0.02), ((368, 496), 0)):
        image = cv2.resize(square, size)
        labelled, (found, scores) = boxes_in(labels_of(path), image), teacher.detect(image, 100)
        clearness = (iou(labelled, found) * scores).max(axis=1, initial=0).sum() / max(len(labelled), 1)
        tries.append((clearness + bonus, image, completed(labelled, found, scores)))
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
    return {found[1]: path for path in paths if (found := re.match(f"({pattern})_jpg", path.name))}


def coco_train(downloads, teacher):
    for name, path in squares(downloads, r"\d{12}").items():
        keypoints = downloads / "yolov7_for_baseball/labels/train2017" / f"{name}.txt"
        if keypoints.exists():  # and so it is none of the test's pictures
            image, rows = unstretched(path, teacher)
            yield name, image, without_fragments(with_keypoints(rows, keypoints, image), image)


def open_images(downloads, teacher):
    for name, path in squares(downloads, "[0-9a-f]{16}").items():
        yield name, *unstretched(path, teacher)


def as_they_are(paths, teacher, labelled=True):
    for path in paths:
        image = cv2.imread(str(path))
        zoom = min(LONGEST_SIDE_PX / max(image.shape), 1)
        image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        boxes = boxes_in(labels_of(path), image) if labelled else np.zeros((0, 4))
        yield path.name.replace(".", "_"), image, completed(boxes, *teacher.detect(image, 100))


def penn_fudan(data, teacher):
    for number, photo in enumerate(read_masked_images(data / "penn-fudan")):
        rows = [row for row in completed(photo.boxes, *teacher.detect(photo.image, 100)) if "model_labelled" in row]
        for box, mask in photo.people():
            contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
            polygons = [(points.ravel() + 0.5).tolist() for points in contours if cv2.contourArea(points) > 20]
            rows.append({"bbox": box.tolist(), "segmentation": polygons})
        yield f"{number:03}", photo.image, rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with models/ and coco-crowd-rows.csv")
    parser.add_argument("downloads", type=Path, help="the folder with a clone of each repository of images")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    downloads, teacher = arguments.downloads, OnnxDetector(arguments.data / "models/yolox_nano.onnx")
    indoor = sorted(downloads.glob("DEEPSORT_FINAL/person-1/*/images/*.jpg"))[::12]  # neighbours are near duplicates
    interiors = sorted(downloads.glob("DoorDetect-Dataset/images/*"))
    sets = {
        "coco-val2017": coco_val(downloads, arguments.data),
        "coco-train2017": coco_train(downloads, teacher),
        "open-images": open_images(downloads, teacher),
        "roboflow-person": as_they_are(indoor, teacher),
        "penn-fudan": penn_fudan(arguments.data, teacher),
        "door-detect": as_they_are(interiors, teacher, labelled=False),
    }
    for name, stills in sets.items():
        writer = CocoWriter(arguments.out / name)
        for still in tqdm(stills, name, disable=None):
            writer.add(*still)
        writer.close()


if __name__ == "__main__":
    main()
