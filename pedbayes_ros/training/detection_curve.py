"""Measures the probability of detection on labelled sequences, and on crops that bring their people near."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from pedbayes_ros import recipes
from pedbayes_ros.appearance.visibility import uncovered_shares
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, clip, iou
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.model import Model
from pedbayes_ros.datasets.sequence import BOX, FRAME, ID
from pedbayes_ros.pipeline import Pipeline
from pedbayes_ros.tracking.detection_probability import features, shares_in_view
from pedbayes_ros.training.recording import Recording
from pedbayes_ros.training.samples import LEAST_OF_EACH_KIND

FOUND_IOU, CLEAR_SHARE = 0.3, 0.9  # any box on them would continue their track; of somebody who is not covered
CROPS, CROP_SIZE, LEAST_CROP_PX = 400, (640, 480), 120  # of a sequence; the least height of what is cut out
SHOWN_SHARES, TOPPLED_SHARE = (0.15, 2.0), 0.2  # the picture's height over the person's
RARE_SHARE = 0.1  # of the detections in crops, those with the least in view are not relied on
NOWHERE_BLIND = np.zeros(1, bool)


def detection_curve(recordings: list[Recording], model: Model) -> dict[str, Array] | None:
    """The weights and the length of a spell of misses. None if there are too few misses, or nobody is large enough."""
    whole = [list(_whole_frames(recording, model)) for recording in recordings]
    crops = [trial for recording in recordings for trial in _crops(recording, model)]
    trials = np.vstack([*(rows[:, 2:] for own in whole for rows in own), *crops])
    spells_s = [spell for own in whole for spell in _spells_s(np.vstack(own))]
    if min(len(spells_s), sum(trial[-1] for trial in crops)) < LEAST_OF_EACH_KIND:
        return None
    weights = np.r_[np.full(len(trials) - len(crops), len(crops) / (len(trials) - len(crops))), np.ones(len(crops))]
    regression = LogisticRegression(C=100, fit_intercept=False).fit(trials[:, :-1], trials[:, -1], weights)
    shares = np.exp([trial[1:3].min() for trial in crops if trial[-1]])
    return {
        "weights": regression.coef_[0],
        "least_share": np.quantile(shares, RARE_SHARE),
        "spell_s": np.mean(spells_s),
    }


def _trials(boxes: Array, uncovered: Array, validated: Detections, is_upright: bool = True) -> Array:
    """Rows of the features, and whether they were detected."""
    size = validated.scene.view.size
    is_found = (iou(clip(boxes, size), clip(validated.boxes, size)) > FOUND_IOU).any(axis=1)
    in_view = shares_in_view(boxes, size, NOWHERE_BLIND)
    return np.column_stack([features(boxes, in_view, uncovered, np.full(len(boxes), is_upright)), is_found])


def _people(recording: Recording, number: int) -> tuple[Array, Array, Array]:
    """The ids, boxes and uncovered shares of those in the picture."""
    labels, view = recording.labels, recording.candidates[number].scene.view
    rows = labels.rows[labels.is_person & (labels.rows[:, FRAME] == number)]
    boxes = view.boxes_to_frame(rows[:, BOX])
    is_inside = area(clip(boxes, view.size)) > 0
    return rows[is_inside, ID], boxes[is_inside], uncovered_shares(boxes, boxes)[is_inside]


def _whole_frames(recording: Recording, model: Model) -> Iterator[Array]:
    """Each trial follows the time, and the id if the person is not covered."""
    validator = recipes.validator(model)
    for number, localised in recording.localised(model, static=False):
        ids, boxes, uncovered = _people(recording, number)
        when_and_who = np.full(len(ids), localised.scene.time_s), np.where(uncovered > CLEAR_SHARE, ids, 0)
        yield np.column_stack([*when_and_who, _trials(boxes, uncovered, validator.update(localised).accepted())])


def _spells_s(rows: Array) -> Iterator[float]:
    """Of the misses between two detections of somebody who is not covered."""
    period_s = np.median(np.diff(np.unique(rows[:, 0])))
    for person in set(rows[rows[:, 1] > 0, 1]):
        runs = [(is_found, len(list(run))) for is_found, run in itertools.groupby(rows[rows[:, 1] == person, -1])]
        yield from (length * period_s for is_found, length in runs[1:-1] if not is_found)


def _crops(recording: Recording, model: Model) -> Iterator[Array]:
    pipeline, rng = Pipeline(model), np.random.default_rng(0)
    for number, frame, _ in recording.frames("cropping"):
        _, boxes, uncovered = _people(recording, number)
        clear = boxes[uncovered > CLEAR_SHARE]
        for _ in range(rng.poisson(CROPS / len(recording.candidates)) if len(clear) else 0):
            box, is_toppled = clear[clear[:, 3].argmax()], rng.random() < TOPPLED_SHARE
            size = CROP_SIZE[::-1] if is_toppled else CROP_SIZE
            extent = box[3] * np.exp(rng.uniform(*np.log(SHOWN_SHARES))) * np.divide(size, size[1])
            corner = rng.uniform(box[:2] - extent, box[:2] + box[2:])
            if extent[1] < LEAST_CROP_PX or corner.min() < 0 or (corner + extent > frame.scene.view.size).any():
                continue
            zoom = size[1] / extent[1]
            picture = cv2.warpAffine(frame.image, zoom * np.column_stack([np.eye(2), -corner]), size)
            box = zoom * (box - np.r_[corner, 0, 0])
            if is_toppled:
                picture, box = cv2.transpose(picture), box[[1, 0, 3, 2]]
            pipeline.admission.reset()
            validated = pipeline.update(pipeline.admission.update(picture, 1, None)).validated
            yield _trials(box[None], np.ones(1), validated, not is_toppled)[0]
