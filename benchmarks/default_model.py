"""Rebuilds pedbayes_ros/models/default.npz. It needs OpenCV 4 for the HOG weights, and PyTorch for the second look."""

import argparse
from pathlib import Path

import cv2

from pedbayes_ros.core.boxes import iou
from pedbayes_ros.core.model import DEFAULT_MODEL, Model
from pedbayes_ros.datasets.masked import read_masked_images
from pedbayes_ros.datasets.source import open_sequence
from pedbayes_ros.detection.onnx import OnnxDetector
from pedbayes_ros.training.recipes import train_model


def learn_look(data, hog_weights):
    """Penn-Fudan leaves some people unlabelled. YOLOX points them out, so that they are not learnt as background."""
    from pedbayes_ros.training.look.network import train_look

    photos, yolox, unsure = read_masked_images(data / "penn-fudan"), OnnxDetector(data / "models/yolox_nano.onnx"), []
    for photo in photos:
        boxes, scores = yolox.detect(photo.image, 100)
        unsure.append(boxes[(scores > 0.12) & (iou(boxes, photo.boxes).max(axis=1) < 0.5)])
    return train_look(photos, unsure, hog_weights)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with sequences/, penn-fudan/ and models/")
    parser.add_argument("--keep-look", action="store_true", help="keep the present second look, which takes longest")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    hog_weights = cv2.HOGDescriptor_getDefaultPeopleDetector().ravel()
    look = Model.load().part("look") if arguments.keep_look else learn_look(arguments.data, hog_weights)
    origins = {"hog": ["OpenCV 4's people detector"], "look": ["penn-fudan"]}
    base = Model().with_part("hog", {"weights": hog_weights}).with_part("look", look, trained_on=origins)
    sequences = [open_sequence(path) for path in sorted((arguments.data / "sequences").iterdir())]
    model = train_model(sequences, [arguments.data / "penn-fudan"], base, "default", static=False)
    DEFAULT_MODEL.write_bytes(model.to_bytes())
    print(f"{DEFAULT_MODEL}: {DEFAULT_MODEL.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
