"""What the near network is taught: quality focal loss (Li et al., 2020) for scores, and GIoU for boxes."""

import numpy as np
import torch
from torch.nn import functional

from pedbayes_ros.core import boxes
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.detection.near.coding import (
    CELL_PX,
    DISTANCE_UNIT_PX,
    GROUND_LOGIT,
    HEAD_LOGIT,
    LOG_DISTANCE_RANGE,
    LOG_DISTANCES,
    LOGIT,
)
from pedbayes_ros.training.near.assignment import assign
from pedbayes_ros.training.near.examples import Example

BOX_WEIGHT, DISTANCE_WEIGHT, POSTURE_WEIGHT = 1.2, 0.4, 0.08
FALSE_ALARM_SCORE = 0.35


def corners_of(outputs: torch.Tensor, centres: Array) -> torch.Tensor:
    """Each cell's box, as left, top, right and bottom."""
    distances = DISTANCE_UNIT_PX * outputs[..., LOG_DISTANCES].clamp(*LOG_DISTANCE_RANGE).exp()
    return torch.from_numpy(np.tile(centres, 2)).float() + distances * torch.tensor([-1, -1, 1, 1])


def giou(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    shared = (torch.minimum(a[:, 2:], b[:, 2:]) - torch.maximum(a[:, :2], b[:, :2])).clamp(min=0).prod(dim=1)
    union = (a[:, 2:] - a[:, :2]).prod(dim=1) + (b[:, 2:] - b[:, :2]).prod(dim=1) - shared
    hull = (torch.maximum(a[:, 2:], b[:, 2:]) - torch.minimum(a[:, :2], b[:, :2])).prod(dim=1)
    return shared / union - (hull - union) / hull


def loss(outputs: torch.Tensor, examples: list[Example], centres: Array) -> tuple[torch.Tensor, dict[int, Array]]:
    """The batch's loss, and by example the box of its worst false alarm, if it has one."""
    corners, logits = corners_of(outputs, centres), outputs[..., LOGIT]
    scores, predicted = logits.detach().sigmoid().numpy(), corners.detach().numpy().copy()
    predicted[..., 2:] -= predicted[..., :2]
    assigned = [assign(example, predicted[i], scores[i], centres) for i, example in enumerate(examples)]
    score, is_chosen, box, box_weight, posture = (
        torch.from_numpy(np.array(column)) for column in zip(*(vars(one).values() for one in assigned), strict=True)
    )
    cross_entropy = functional.binary_cross_entropy_with_logits(logits, score.float(), reduction="none")
    total = (cross_entropy * (logits.sigmoid() - score).square()).sum()

    on_person = box_weight > 0
    found, true = corners[on_person], torch.cat([box[..., :2], box[..., :2] + box[..., 2:]], dim=2)[on_person]
    distance = ((found - true).abs() / box[on_person][:, 2:].clamp(min=CELL_PX).repeat(1, 2)).clamp(max=1).sum(dim=1)
    total += (box_weight[on_person] * (BOX_WEIGHT * (1 - giou(found, true)) + DISTANCE_WEIGHT * distance)).sum()

    said, wanted = outputs[is_chosen][:, [HEAD_LOGIT, GROUND_LOGIT]], posture[is_chosen].float()
    cross_entropy = functional.binary_cross_entropy_with_logits(said, wanted.nan_to_num(), reduction="none")
    total += POSTURE_WEIGHT * (cross_entropy * wanted.isfinite()).sum()
    return total / max(int(is_chosen.sum()), 4 * len(examples)), _false_alarms(examples, predicted, scores)


def _false_alarms(examples: list[Example], predicted: Array, scores: Array) -> dict[int, Array]:
    found = {}
    for i, example in enumerate(examples):
        somebody = np.vstack([example.boxes, example.crowds])
        is_apart = boxes.intersection(predicted[i], somebody).sum(axis=1) < 0.1 * boxes.area(predicted[i])
        worst = np.argmax(scores[i] * is_apart)
        if is_apart[worst] and scores[i, worst] > FALSE_ALARM_SCORE:
            found[i] = predicted[i, worst]
    return found
