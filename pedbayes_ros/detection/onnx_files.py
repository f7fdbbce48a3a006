"""What all of a user's ONNX networks need: a session, the ways to scale an input, and a picture to try them on."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import reading
from pedbayes_ros.detection.onnx_layouts import BYTES, IMAGENET, UNIT

IMAGENET_MEAN, IMAGENET_SIGMA = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
SCALINGS = {
    BYTES: lambda bgr: bgr,
    UNIT: lambda bgr: bgr[..., ::-1] / 255,
    IMAGENET: lambda bgr: (bgr[..., ::-1] / 255 - IMAGENET_MEAN) / IMAGENET_SIGMA,
}
# Best first. TensorRT is left out, as it may compile for minutes at each start.
PROVIDERS = [f"{name}ExecutionProvider" for name in ("CUDA", "MIGraphX", "ROCM", "Dml", "CoreML", "CPU")]
WEIGHTS_BESIDE = "If it was exported with a .data file, that must lie beside it"
TYPES = {"tensor(float16)": np.float16, "tensor(uint8)": np.uint8, "tensor(int64)": np.int64}


def open_session(path: str | Path, setting: str) -> Any:
    try:
        import onnxruntime
    except ImportError:
        raise InputError(f"{setting} needs onnxruntime: pip install onnxruntime") from None
    if not Path(path).is_file():
        raise InputError(f"{setting} must name an .onnx file; {str(path)!r} is none")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    providers = [name for name in PROVIDERS if name in onnxruntime.get_available_providers()]
    with reading(path, f"network that onnxruntime {onnxruntime.__version__} can run. {WEIGHTS_BESIDE}"):
        return onnxruntime.InferenceSession(str(path), options, providers=providers)


def portrait() -> Array:
    """Matplotlib's public-domain one of Grace Hopper, at half its size."""
    import matplotlib

    file = np.fromfile(Path(matplotlib.get_data_path(), "sample_data/grace_hopper.jpg"), np.uint8)
    return np.asarray(cv2.imdecode(file, cv2.IMREAD_REDUCED_COLOR_2))
