"""Which cells report whom (dynamic soft assignment; Lyu et al., 2022), and the loss on all that they say."""

import torch
from torch import Tensor
from torch.nn import functional

from pedbayes_ros.detection import coding
from pedbayes_ros.training.person import labels

MOST_CELLS = 13  # of one person
LEAST_REACH_PX = 4.5  # from a person's middle, so that the smallest hold a cell too


def loss(heads: list[Tensor], rows: Tensor) -> Tensor:
    """`rows` (N, people, labels.COLUMNS) holds each picture's labels."""
    cells = torch.cat([_cells(head) for head in heads])
    said = torch.cat([head.flatten(2) for head in heads], 2).transpose(1, 2).float()
    reach = 2 * cells[:, 2:] * said[..., coding.LOG_DISTANCES].clamp(-coding.MOST_LOG, coding.MOST_LOG).exp()
    logits = said[..., coding.SCORE]
    boxes = torch.cat([cells[:, :2] - reach[..., :2], cells[:, :2] + reach[..., 2:]], -1)
    person, quality, counts = _assign(logits, boxes, rows, cells)
    of_score = _cross_entropy(logits, quality) * (quality - logits.sigmoid()) ** 2 * counts

    is_positive = quality > 0
    said, boxes, person, quality = said[is_positive], boxes[is_positive], person[is_positive], quality[is_positive]
    stance, body = person[:, [labels.UPRIGHT, labels.ON_GROUND]], person[:, labels.BODY_ROWS]
    of_stance = _cross_entropy(said[:, [coding.UPRIGHT, coding.ON_GROUND]], stance.nan_to_num()) * stance.isfinite()

    top, bottom = boxes.detach()[:, 1::2].T
    above, below = said[:, coding.BEYOND].T * (bottom - top)
    errors = (torch.stack([top - above, bottom + below], 1) - body.nan_to_num()).abs()
    errors = errors / (person[:, 3:4] - person[:, 1:2]).clamp(min=1)
    log_spreads = (
        said[:, coding.LOG_SPREADS].clamp(coding.LOG_SPREAD_OFFSET, coding.MOST_LOG) + coding.LOG_SPREAD_OFFSET
    )
    of_body = (0.3 * errors + 0.03 * (errors.detach() / log_spreads.exp() + log_spreads)) * body.isfinite()

    of_people = 2 * (1 - _generalised_iou(boxes, person[:, labels.CORNERS])) + (0.15 * of_stance + of_body).sum(1)
    return (of_score.sum() + of_people @ quality) / quality.sum().clamp(min=1)


def _cells(head: Tensor) -> Tensor:
    """Each cell's centre and stride."""
    rows, columns = (torch.arange(side, device=head.device) + 0.5 for side in head.shape[2:])
    stride = coding.TRAINING_SIZE[1] / len(rows)
    return stride * functional.pad(torch.cartesian_prod(rows, columns).flip(1), (0, 1), value=1)


@torch.no_grad()
def _assign(logits: Tensor, boxes: Tensor, rows: Tensor, cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For each cell: its person's row, its overlap with them (0 if it reports nobody), and whether its score counts."""
    truth, is_wanted = rows[:, :, None, labels.CORNERS], rows[:, :, None, labels.WANTED] > 0
    logits, boxes = logits[:, None], boxes[:, None]
    shared = _shared(truth, boxes)
    overlaps = shared / (_area(truth) + _area(boxes) - shared + 1e-6)
    offsets = cells[:, :2] - (truth[..., :2] + truth[..., 2:]) / 2
    may_report = is_wanted & (offsets.abs() < ((truth[..., 2:] - truth[..., :2]) / 2).clamp(min=LEAST_REACH_PX)).all(-1)

    cost = (functional.softplus(logits) - overlaps * logits) * (overlaps - logits.sigmoid()) ** 2
    cost = cost - 3 * (overlaps + 1e-7).log() + 10 ** (offsets.norm(dim=-1) / cells[:, 2] - 3).clamp(max=5)
    cost = torch.where(may_report, cost, torch.inf)
    count = (overlaps * may_report).topk(MOST_CELLS).values.sum(-1, keepdim=True).long().clamp(1, MOST_CELLS)
    dearest = cost.topk(MOST_CELLS, largest=False).values.gather(-1, count - 1)
    least, owner = torch.where(cost <= dearest, cost, torch.inf).min(1)

    quality = overlaps.gather(1, owner[:, None])[:, 0].clamp(min=0.01) * least.isfinite()
    is_in_doubt = (~is_wanted & (shared > _area(boxes) / 2)).any(1) & ~(is_wanted & (overlaps > 0.35)).any(1)
    return rows.gather(1, owner[..., None].expand(-1, -1, labels.COLUMNS)), quality, (quality > 0) | ~is_in_doubt


def _cross_entropy(logits: Tensor, wanted: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")


def _area(corners: Tensor) -> Tensor:
    return (corners[..., 2] - corners[..., 0]) * (corners[..., 3] - corners[..., 1])


def _shared(a: Tensor, b: Tensor) -> Tensor:
    sides = (torch.minimum(a[..., 2:], b[..., 2:]) - torch.maximum(a[..., :2], b[..., :2])).clamp(min=0)
    return sides[..., 0] * sides[..., 1]


def _generalised_iou(a: Tensor, b: Tensor) -> Tensor:
    union = _area(a) + _area(b) - _shared(a, b)
    hull = _area(torch.cat([torch.minimum(a[:, :2], b[:, :2]), torch.maximum(a[:, 2:], b[:, 2:])], 1))
    return _shared(a, b) / (union + 1e-6) - (hull - union) / (hull + 1e-6)
