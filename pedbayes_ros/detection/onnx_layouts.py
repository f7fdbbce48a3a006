"""How detectors' exports lay out their boxes and scores. Shapes narrow it down, and a trial decides among the rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, softmax

from pedbayes_ros.core.arrays import Array

MOST_QUERIES = 1000  # more rows than this are anchors, and fewer are a transformer's queries or the survivors of NMS
GRID_STRIDES = ((8, 16, 32), (8, 16, 32, 64), (4, 8, 16, 32), (4, 8, 16, 32, 64))
BYTES, UNIT, IMAGENET = "BGR from 0 to 255", "RGB from 0 to 1", "RGB normalised as for ImageNet"
Outputs = list[Array]  # without the batch's axis


@dataclass(frozen=True)
class Layout:
    name: str
    scores: Callable[[Outputs], Array]  # of a person, for each row
    rows: Callable[[Outputs], Array]  # four numbers each
    form: Callable[[Array], Array]  # makes boxes of those, in the input's pixels
    usual_input: str


def layouts(outputs: Outputs, size: tuple[int, int], person: int | None) -> Iterator[Layout]:
    """Those that these outputs could be in, the likeliest first. `person` is that class's number, if it is known."""
    tables = [i for i, output in enumerate(outputs) if output.ndim == 2]
    boxes = [i for i in tables if outputs[i].shape[1] == 4]
    for index in boxes:
        yield from _of_several_outputs(outputs, index, size, person)
    if tables and not boxes:
        yield from _of_one_table(outputs[tables[0]], tables[0], size, person or 0)


def _of_one_table(table: Array, index: int, size: tuple[int, int], person: int) -> Iterator[Layout]:
    is_transposed = table.shape[1] > MOST_QUERIES
    count, width = table.shape[::-1] if is_transposed else table.shape

    def rows(outputs: Outputs) -> Array:
        return outputs[index].T if is_transposed else outputs[index]

    def layout(name: str, scores: Callable[[Array], Array], form: Callable[[Array], Array], usual: str) -> Layout:
        return Layout(name, lambda outputs: scores(rows(outputs)), lambda outputs: rows(outputs)[:, :4], form, usual)

    def by_class(found: Array) -> Array:
        return found[:, 4 + person]

    def by_objectness(found: Array) -> Array:
        return found[:, 4] * found[:, 5 + person]

    def by_label(found: Array) -> Array:
        return found[:, 4] * (found[:, 5] == person)

    relative = partial(_of_relative_centres, size)
    if count <= MOST_QUERIES and width >= 6 and not (table[:, 5] % 1).any():
        yield layout("end to end", by_label, _of_corners, UNIT)
        yield layout("end to end, relative", by_label, relative, UNIT)
        return
    if count > MOST_QUERIES and not is_transposed and width > 5 + person:
        for cells in (_cells(size, strides) for strides in GRID_STRIDES):
            if len(cells) == count and table[:, 0].max() < size[0] / 2:
                yield layout("YOLOX", by_objectness, partial(_of_cells, cells), BYTES)
        is_yolox = any(len(_cells(size, strides)) == count for strides in GRID_STRIDES)
        yield layout("decoded YOLOX" if is_yolox else "YOLOv5", by_objectness, _of_centres, BYTES if is_yolox else UNIT)
    if width > 4 + person:
        yield layout("Ultralytics", by_class, _of_centres, UNIT)
        yield layout("Ultralytics, relative", by_class, relative, UNIT)


def _of_several_outputs(outputs: Outputs, boxes: int, size: tuple[int, int], person: int | None) -> Iterator[Layout]:
    others = [i for i, output in enumerate(outputs) if i != boxes and output.shape[:1] == outputs[boxes].shape[:1]]
    labels = [i for i in others if outputs[i].ndim == 1 and outputs[i].dtype.kind == "i"]
    columns = [i for i in others if outputs[i].ndim == 1 and outputs[i].dtype.kind == "f"]
    tables = [i for i in others if outputs[i].ndim == 2]

    def rows(found: Outputs) -> Array:
        return found[boxes]

    relative = partial(_of_relative_centres, size)
    for number in (0, 1) if person is None else (person,):  # COCO's own numbers begin at 1
        if labels and columns:
            yield Layout("labelled boxes", partial(_labelled, columns[0], labels[0], number), rows, _of_corners, UNIT)
        if not tables or outputs[tables[0]].shape[1] <= number:
            continue
        table = outputs[tables[0]]
        if 0 <= table.min() <= table.max() <= 1:
            yield Layout("boxes and scores", partial(_column, tables[0], number, np.asarray), rows, _of_corners, UNIT)
        elif np.median(table[:, -1] - table[:, :-1].max(axis=1, initial=-np.inf)) > 0:  # the last class is "nothing"
            yield Layout(
                "DETR", partial(_column, tables[0], number, partial(softmax, axis=1)), rows, relative, IMAGENET
            )
        else:
            yield Layout("RT-DETR", partial(_column, tables[0], number, expit), rows, relative, UNIT)


def _labelled(scores: int, labels: int, person: int, outputs: Outputs) -> Array:
    return outputs[scores] * (outputs[labels] == person)


def _column(index: int, person: int, activation: Callable[[Array], Array], outputs: Outputs) -> Array:
    return activation(outputs[index])[:, person]


def _cells(size: tuple[int, int], strides: tuple[int, ...]) -> Array:
    return np.array([(x, y, s) for s in strides for y in range(size[1] // s) for x in range(size[0] // s)], np.float32)


def _of_corners(rows: Array) -> Array:
    return np.hstack([rows[:, :2], rows[:, 2:] - rows[:, :2]])


def _of_centres(rows: Array) -> Array:
    return np.hstack([rows[:, :2] - rows[:, 2:] / 2, rows[:, 2:]])


def _of_relative_centres(size: tuple[int, int], rows: Array) -> Array:
    return _of_centres(rows * np.tile(size, 2))


def _of_cells(cells: Array, rows: Array) -> Array:
    return _of_centres(np.hstack([rows[:, :2] + cells[:, :2], np.exp(np.minimum(rows[:, 2:], 20))]) * cells[:, 2:])
