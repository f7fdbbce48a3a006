"""The calibration file that ROS's `camera_calibration` writes."""

from pathlib import Path
from typing import Any

import yaml

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.text import read_text
from pedbayes_ros.intake.calibration import CameraInfo


def read_camera_yaml(path: Path) -> CameraInfo:
    text = read_text(path)
    try:
        if not isinstance(given := yaml.safe_load(text), dict):
            raise ValueError("it is empty, or holds no keys")
        file: dict[str, Any] = {"distortion_coefficients": {"data": []}, "projection_matrix": {"data": [0] * 12}}
        file |= given
        k, p, d = (
            tuple(map(float, file[name]["data"]))
            for name in ("camera_matrix", "projection_matrix", "distortion_coefficients")
        )
        if (len(k), len(p)) != (9, 12):
            raise ValueError("camera_matrix needs 9 numbers, and projection_matrix 12")
        model = str(file.get("distortion_model") or "")
        return CameraInfo(int(file["image_width"]), int(file["image_height"]), k, p, model, d)
    except KeyError as missing:
        raise InputError(f"{path} is not a ROS camera calibration: it has no {missing}") from None
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a ROS camera calibration: {error}") from None
