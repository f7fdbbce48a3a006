"""A calibration file, as ROS, OpenCV, Kalibr or ETHZ write it. A lens is never guessed."""

import re
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import read_text, reading
from pedbayes_ros.intake.calibration import CameraInfo, lens_named

# Each thing's keys, in lower case and without marks.
K_KEYS = ("cameramatrix", "k", "intrinsicmatrix", "mtx", "m1", "k1", "intrinsics")
D_KEYS = ("distortioncoefficients", "distortioncoeffs", "distcoeffs", "distcoeff", "distortion", "dist", "d", "d1")
P_KEYS = ("projectionmatrix", "projection", "p")
LENS_KEYS = ("distortionmodel", "cameramodel", "model")
OST_TITLES = ("width", "height", "camera matrix", "distortion", "rectification", "projection")


def read_calibration(path: Path) -> CameraInfo:
    with reading(path, "calibration of ROS, OpenCV, Kalibr or ETHZ"):
        return _camera_info(_entries(read_text(path), path))


def _entries(text: str, path: Path) -> dict[str, Any]:
    if path.suffix.lower() == ".cal":  # ETHZ's: K, then k1, k2, p1 and p2, then the pose in its rig
        numbers = [float(word) for word in text.split()]
        return {"k": numbers[:9], "d": numbers[9:13], "distortionmodel": "plumb_bob"}
    if re.search(r"^\[image\]", text, re.MULTILINE):  # the ost.txt or .ini of old ROS releases
        blocks = {title: re.search(rf"^{title}\s*$([-+.\deE\s]*)", text, re.MULTILINE) for title in OST_TITLES}
        return {title.replace(" ", ""): block[1].split() for title, block in blocks.items() if block}
    if text.startswith("<?xml") or "opencv-matrix" in text:
        header = "" if text.startswith(("<", "{", "%YAML")) else "%YAML:1.0\n"
        storage = cv2.FileStorage(header + text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        entries = _of_opencv(storage.root())
    else:
        entries = next(yaml.safe_load_all(text.removeprefix("%YAML:1.0")), None)  # `ros2 topic echo` writes many
    if not isinstance(entries, dict):
        raise InputError("it is empty, or holds no keys")
    cameras = [key for key in entries if re.fullmatch(r"cam\d+", str(key))]  # Kalibr's
    if len(cameras) > 1:
        raise InputError(f"it holds the cameras {', '.join(cameras)}: keep only the one that took these pictures")
    entries = dict(entries[cameras[0]]) if cameras else entries
    return {re.sub(r"[\W_]", "", str(key).lower()): value for key, value in entries.items()}


def _of_opencv(node: Any) -> Any:
    if node.isMap():
        return {key: _of_opencv(node.getNode(key)) for key in node.keys()}  # noqa: SIM118 (it is no dict)
    if node.isSeq():
        return [_of_opencv(node.at(i)) for i in range(node.size())]
    return node.string() if node.isString() else node.real()


def _camera_info(entries: dict[str, Any]) -> CameraInfo:
    k, d, p = (_numbers(entries, keys) for keys in (K_KEYS, D_KEYS, P_KEYS))
    lens = _lens(entries, d)
    if len(k) == 4:
        k = (k[0], 0, k[2], 0, k[1], k[3], 0, 0, 1)
    if len(k) != 9 or len(p) not in (0, 12):
        raise InputError("it needs a camera_matrix of 9 numbers, and a projection_matrix must have 12")
    size = _numbers(entries, ("imagewidth", "width")) + _numbers(entries, ("imageheight", "height"))
    if len(size) == 1:
        raise InputError("it must give both image_width and image_height, or neither")
    width, height = size or _numbers(entries, ("resolution", "imagesize")) or (0, 0)
    if not np.isfinite([width, height]).all() or min(width, height) < 0:
        raise InputError(f"its size is {width}x{height}")
    return CameraInfo(int(width), int(height), k, p or (0.0,) * 12, lens, d)


def _lens(entries: dict[str, Any], d: tuple[float, ...]) -> str:
    names = [str(entries[key]) for key in LENS_KEYS if entries.get(key) and entries[key] != "pinhole"]
    if entries.get("fisheyemodel"):  # OpenCV's sample program
        names.append("fisheye")
    lenses = [lens_named(name) for name in names]  # each must be known: Kalibr's `omni` has a `radtan` distortion
    if lenses:
        return lenses[0]
    if len(d) == 4 and "fisheyemodel" not in entries:
        raise InputError("four coefficients fit two lenses: add distortion_model, as plumb_bob or as equidistant")
    if not d and (unread := [key for key in entries if "dist" in key or "coef" in key]) and unread[0] not in D_KEYS:
        raise InputError(f"its key {unread[0]} is not known: name the coefficients distortion_coefficients")
    return "plumb_bob"


def _numbers(entries: dict[str, Any], keys: tuple[str, ...]) -> tuple[float, ...]:
    value: Any = next((entries[key] for key in keys if entries.get(key) is not None), [])
    return tuple(np.array(value.get("data") if isinstance(value, dict) else value, float).ravel().tolist())
