"""Candidates from a YOLO network in an ONNX file. The shape of its output tells which family it is."""

from pathlib import Path

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around, suppress
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.detection.believed import Source
from pedbayes_ros.detection.proposer import MAX_CANDIDATES

MIN_SCORE = 0.05
SUPPRESS_IOU = 0.55
FREE_SIDE_PX = 640  # for a network that takes any size
PADDING_GREY = 114
# Best first. TensorRT is left out, as it may compile for minutes at each start.
PROVIDERS = [f"{name}ExecutionProvider" for name in ("CUDA", "MIGraphX", "ROCM", "Dml", "CoreML", "CPU")]


class OnnxDetector(Source):
    """Class 0 is taken for a person, as in COCO."""

    def __init__(self, path: str | Path) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise InputError("the onnx detector needs onnxruntime: pip install onnxruntime") from None
        if not Path(path).is_file():
            raise InputError(f"the onnx detector needs detector_model to name an ONNX file; {str(path)!r} is none")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        providers = [name for name in PROVIDERS if name in onnxruntime.get_available_providers()]
        try:
            self._session = onnxruntime.InferenceSession(str(path), options, providers=providers)
            self._input = self._session.get_inputs()[0]
            height, width = (n if isinstance(n, int) else FREE_SIDE_PX for n in self._input.shape[2:])
            blank = self._run(np.zeros((height, width, 3), np.float32))
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise InputError(f"cannot run {path} on one 1x3xHxW image: {error}") from None
        self._size = (width, height)
        self._cells = np.array(
            [(x, y, s) for s in (8, 16, 32) for y in range(height // s) for x in range(width // s)], float
        )
        self.layout = self._layout_of(blank, path)
        self.notes = [f"onnxruntime runs {Path(path).name} on its {self._session.get_providers()[0]}"]

    def boxes(self, frame: Frame, outside: Array | None) -> tuple[Array, Array]:
        return self.detect(frame.image, MAX_CANDIDATES)

    def _layout_of(self, blank: Array, path: str | Path) -> str:
        rows, columns = blank.shape if blank.ndim == 2 else (0, 0)
        cells = len(self._cells)
        if rows == cells and columns >= 6:
            return "yolox" if blank[:, 0].max() < self._size[0] / 2 else "yolox_decoded"
        if columns == cells and rows >= 5:
            return "ultralytics"
        if rows == 3 * cells and columns >= 6:
            return "ultralytics_v5"
        if columns == 6:
            return "ultralytics_end_to_end"
        raise InputError(f"{path} has an output of shape {blank.shape}, which is neither YOLOX's nor Ultralytics'")

    def _run(self, canvas: Array) -> Array:
        kind = np.float16 if self._input.type == "tensor(float16)" else np.float32
        feed = {self._input.name: np.ascontiguousarray(canvas.transpose(2, 0, 1)[None], kind)}
        return self._session.run(None, feed)[0][0].astype(np.float32, copy=False)

    def detect(self, image: Array, most: int) -> tuple[Array, Array]:
        zoom = min(self._size[0] / image.shape[1], self._size[1] / image.shape[0])
        small = cv2.resize(image, (max(round(image.shape[1] * zoom), 1), max(round(image.shape[0] * zoom), 1)))
        canvas = np.full((*self._size[::-1], 3), PADDING_GREY, np.float32)
        canvas[: small.shape[0], : small.shape[1]] = small
        boxes, scores = self._decode(self._run(canvas if self.layout.startswith("yolox") else canvas[..., ::-1] / 255))
        kept = suppress(boxes, scores, SUPPRESS_IOU, most)
        return boxes[kept] / zoom, scores[kept]

    def _decode(self, output: Array) -> tuple[Array, Array]:
        if self.layout == "ultralytics":
            output, scores = output.T, output[4]
        elif self.layout == "ultralytics_end_to_end":
            scores = output[:, 4] * (output[:, 5] == 0)
        else:
            scores = output[:, 4] * output[:, 5]
        kept = scores > MIN_SCORE
        first, second = output[kept, :2].astype(float), output[kept, 2:4].astype(float)
        if self.layout == "ultralytics_end_to_end":
            return np.hstack([first, second - first]), scores[kept].astype(float)
        if self.layout == "yolox":
            cells = self._cells[kept]
            first, second = (first + cells[:, :2]) * cells[:, 2:], np.exp(second) * cells[:, 2:]
        return around(first, second), scores[kept].astype(float)
