"""Rebuilds pedbayes_ros/models/default.npz. It needs OpenCV 4 for the HOG weights, and PyTorch for the network."""

import argparse
from pathlib import Path

import cv2

from pedbayes_ros.core.model_file import DEFAULT_MODEL, load_model, model_bytes
from pedbayes_ros.datasets.source import open_sequence
from pedbayes_ros.training.parts import Material, Schedule, train_model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with sequences/ and penn-fudan/")
    parser.add_argument("--stills", type=Path, help="as default_stills.py wrote them; else the network is kept")
    parser.add_argument("--checkpoints", type=Path)
    parser.add_argument("--steps", type=int, help="of the person network; by default, its recipe's")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    base = load_model().with_part("hog", {"weights": cv2.HOGDescriptor_getDefaultPeopleDetector().ravel()})
    material = Material(
        sequences=[open_sequence(path) for path in sorted((arguments.data / "sequences").iterdir())],
        masked=[arguments.data / "penn-fudan"],
        stills=sorted(arguments.stills.iterdir()) if arguments.stills else [],
    )
    schedule = Schedule(arguments.steps, is_afresh=True, checkpoints=arguments.checkpoints)
    model = train_model(material, base, "default", static=False, schedule=schedule)
    DEFAULT_MODEL.write_bytes(model_bytes(model))
    print(f"{DEFAULT_MODEL}: {DEFAULT_MODEL.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
