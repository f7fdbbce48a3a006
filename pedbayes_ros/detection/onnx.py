"""Candidates from a network in an ONNX file.

A file does not say how its input is scaled, nor how its output is laid out, and a wrong guess finds nobody. So each
possibility is tried at the start, on a picture of a person.
"""

import re
from pathlib import Path

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import iou, suppress
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import reading
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.detection.onnx_files import SCALINGS, TYPES, open_session, portrait
from pedbayes_ros.detection.onnx_layouts import UNIT, Layout, Outputs, layouts
from pedbayes_ros.detection.proposers import Believed
from pedbayes_ros.detection.settings import MAX_CANDIDATES

MIN_SCORE = 0.05
SUPPRESS_IOU = 0.55
FREE_SIDE_PX = 640  # for a network that takes any size
PADDING_GREY = 114
FOUND_SCORE, FOUND_IOU = 0.3, 0.4  # in the trial. A pedestrian detector completes the body below the picture
USUAL_BONUS = 0.1  # a network may half work on another scaling than its own


class OnnxDetector(Believed):
    def __init__(self, path: str | Path) -> None:
        super().__init__()
        self._session = open_session(path, "detector_model")
        picture, person = _trial()
        with reading(path, "detector that takes one 1x3xHxW image"):
            self._input, *self._other_inputs = self._session.get_inputs()
            height, width = (n if isinstance(n, int) else FREE_SIDE_PX for n in self._input.shape[2:])
            self._size = (width, height)
            canvas, zoom = self._letterboxed(picture)
            outputs = {scaling: self._run(canvas, scaling) for scaling in SCALINGS}
        self.notes = [f"onnxruntime runs {Path(path).name} on its {self._session.get_providers()[0]}"]
        self.layout, self.scaling = self._reading(outputs, person * zoom, path)

    def boxes(self, frame: Frame, outside: Array | None) -> tuple[Array, Array]:
        return self.detect(frame.image, MAX_CANDIDATES)

    def detect(self, image: Array, most: int) -> tuple[Array, Array]:
        canvas, zoom = self._letterboxed(image)
        boxes, scores = _decoded(self.layout, self._run(canvas, self.scaling))
        kept = suppress(boxes, scores, SUPPRESS_IOU, most)
        return boxes[kept] / zoom, scores[kept]

    def _reading(self, outputs: dict[str, Outputs], person: Array, path: str | Path) -> tuple[Layout, str]:
        """The first layout in which the trial's person is found, and the scaling with which they are found best."""
        possible = list(layouts(outputs[UNIT], self._size, self._person_class()))
        for layout in possible:
            scores = {scaling: _score_on(person, *_decoded(layout, found)) for scaling, found in outputs.items()}
            if max(scores.values()) > FOUND_SCORE:
                scores[layout.usual_input] += USUAL_BONUS
                scaling = max(scores, key=scores.__getitem__)
                self.notes = [*self.notes, f"{Path(path).name} is read as {layout.name}, and is fed {scaling}"]
                return layout, scaling
        shapes = ", ".join(str(output.shape) for output in outputs[UNIT])
        if not possible:
            raise InputError(f"{path} has outputs of shape {shapes}: neither YOLOX's, Ultralytics' nor a DETR's")
        raise InputError(
            f"{path} does not find the person in a test picture, in any known layout of its outputs {shapes} and "
            "with any known scaling of its input: run it in a node of its own, with detector:=external"
        )

    def _person_class(self) -> int | None:
        """Ultralytics' exports list their classes."""
        listed = self._session.get_modelmeta().custom_metadata_map.get("names", "")
        names = {name.lower(): int(number) for number, name in re.findall(r"(\d+): ['\"](.*?)['\"]", listed)}
        people = [number for name, number in names.items() if name in ("person", "people", "pedestrian", "human")]
        return people[0] if people else None

    def _letterboxed(self, image: Array) -> tuple[Array, float]:
        zoom = min(self._size[0] / image.shape[1], self._size[1] / image.shape[0])
        small = cv2.resize(image, (max(round(image.shape[1] * zoom), 1), max(round(image.shape[0] * zoom), 1)))
        canvas = np.full((*self._size[::-1], 3), PADDING_GREY, np.float32)
        canvas[: small.shape[0], : small.shape[1]] = small
        return canvas, zoom

    def _run(self, canvas: Array, scaling: str) -> Outputs:
        feed = {self._input.name: SCALINGS[scaling](canvas).transpose(2, 0, 1)[None]}
        for other in self._other_inputs:  # a transformer's: the picture's size, or a mask of its pixels
            shape = [
                n if isinstance(n, int) else own for n, own in zip(other.shape, (1, *self._size[::-1]), strict=False)
            ]
            feed[other.name] = np.array([self._size]) if len(shape) == 2 else np.ones(shape)
        for one in (self._input, *self._other_inputs):
            feed[one.name] = np.ascontiguousarray(feed[one.name], TYPES.get(one.type, np.float32))
        outputs = [output[0] for output in self._session.run(None, feed) if output.ndim > 1 and len(output) == 1]
        return [output.astype(np.float32) if output.dtype == np.float16 else output for output in outputs]


def _trial() -> tuple[Array, Array]:
    """A picture, and the box of the person in it."""
    picture = np.full((480, 640, 3), PADDING_GREY, np.uint8)
    picture[180:, 300:556] = portrait()
    return picture, np.array([300.0, 190, 256, 290])


def _decoded(layout: Layout, outputs: Outputs) -> tuple[Array, Array]:
    scores = layout.scores(outputs)
    kept = scores > MIN_SCORE
    return layout.form(layout.rows(outputs))[kept].astype(float), scores[kept].astype(float)


def _score_on(person: Array, boxes: Array, scores: Array) -> float:
    """The best score of a box on them. It counts only if no other place scores better, as in a network gone wild."""
    is_on_them = iou(boxes, person[None])[:, 0] > FOUND_IOU
    return float(scores.max()) if len(scores) and is_on_them[scores.argmax()] and scores.max() <= 1 else 0.0
