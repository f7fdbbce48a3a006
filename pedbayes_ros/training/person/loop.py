"""The training loop, which can be stopped and taken up again."""

import copy
from pathlib import Path

import torch
from torch.utils.data import DataLoader
from tqdm import tqdm

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.datasets.still import Still
from pedbayes_ros.training.person.augmentation import in_other_light
from pedbayes_ros.training.person.checkpoint import Checkpoint
from pedbayes_ros.training.person.examples import Examples
from pedbayes_ros.training.person.lessons import DEVICE, Adaptation, FromImageNet
from pedbayes_ros.training.person.loss import loss

WARM_UP_STEPS, CHECKPOINT_STEPS, MOST_GRADIENT = 150, 200, 10.0


def train_network(
    lesson: Adaptation | FromImageNet, stills: list[Still], steps: int, checkpoint: Path | None = None
) -> dict[str, Array]:
    """Gives a running mean of the weights. It goes on from `checkpoint` if that file exists."""
    lesson.to(DEVICE, memory_format=torch.channels_last)
    start, averaged = copy.deepcopy(lesson.network), copy.deepcopy(lesson.network)
    learning = [one for one in lesson.parameters() if one.requires_grad]
    kernels, others = [one for one in learning if one.ndim > 1], [one for one in learning if one.ndim == 1]
    groups = [{"params": kernels, "weight_decay": lesson.weight_decay}, {"params": others, "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    kept = Checkpoint(checkpoint, stills, lesson=lesson, averaged=averaged, optimiser=optimiser)
    first, has_gpu = kept.resume(), DEVICE == "cuda"
    numbers = range(first * lesson.batch, steps * lesson.batch)
    batches = DataLoader(Examples(stills), lesson.batch, sampler=numbers, num_workers=has_gpu * torch.get_num_threads())

    for step, batch in enumerate(tqdm(batches, "training the person network", disable=None), first):
        for group in optimiser.param_groups:
            group["lr"] = lesson.rate * min((step + 1) / WARM_UP_STEPS, 1) * (1 - step / steps)
        clean, rows = (tensor.to(DEVICE) for tensor in batch)
        augmented = in_other_light(clean)
        with torch.autocast(DEVICE, torch.bfloat16, enabled=has_gpu):
            maps = lesson.network(augmented)
            imitation = lesson.imitation(clean, augmented, maps)
        optimiser.zero_grad()
        (loss(lesson.network.heads(maps), rows) + imitation).backward()
        torch.nn.utils.clip_grad_norm_(learning, MOST_GRADIENT)
        optimiser.step()
        _follow(averaged, lesson.network, max(1 / lesson.averaged_steps, 9 / (step + 9)))
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            kept.save(step + 1)
    _follow(start, averaged, lesson.kept_share)
    return start.arrays()


def _follow(averaged: torch.nn.Module, network: torch.nn.Module, share: float) -> None:
    for mean, now in zip(averaged.state_dict().values(), network.state_dict().values(), strict=True):
        if mean.is_floating_point():
            mean.lerp_(now, share)
