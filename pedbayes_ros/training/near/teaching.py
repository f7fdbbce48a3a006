"""The near network's training loop, which can be stopped and taken up again."""

import copy
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tqdm import tqdm

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.still import Still
from pedbayes_ros.detection.near.coding import cell_centres, input_size, standardise
from pedbayes_ros.training.checkpoint import Checkpoint
from pedbayes_ros.training.near.examples import ExampleMaker
from pedbayes_ros.training.near.loss import loss
from pedbayes_ros.training.near.network import BACKBONE, Network
from pedbayes_ros.training.near.teacher import Teacher

BATCH, WEIGHT_DECAY = 20, 0.03
HEAD_RATE, BACKBONE_RATE = 2e-3, 5e-4  # at the head's rate, the backbone forgets ImageNet within 1,000 steps
WARM_UP = 0.015  # of the steps
AVERAGED = 0.04  # the weights that are kept are a running mean over about this share of the steps
SMALL_SIZE, SMALL_SHARE = (256, 192), 0.75  # the first steps are taken on smaller pictures, which is faster
CAMERA_SHAPES = ((4, 3), (16, 9), (4, 3), (3, 4))
CHECKPOINT_STEPS = 200


def imagenet_network() -> Network:
    """With the backbone's weights from the Hugging Face hub, and a head that has learnt nothing."""
    try:
        weights = load_file(hf_hub_download(BACKBONE, "model.safetensors"))
    except OSError as error:
        raise InputError(f"cannot download {BACKBONE}, from which the near network starts: {error}") from None
    torch.manual_seed(0)
    network = Network()
    network.load_backbone(weights)
    return network.to(memory_format=torch.channels_last)


def teach_near(
    network: Network, stills: list[Still], steps: int, checkpoint: Path | None = None, teacher_file: Path | None = None
) -> dict[str, Array]:
    """Goes on from `checkpoint` if that file exists."""
    averaged = copy.deepcopy(network)
    head, backbone = network.head_and_backbone()
    groups = [{"params": head, "peak": HEAD_RATE}, {"params": backbone, "peak": BACKBONE_RATE}]
    teachers = {"teacher": Teacher(teacher_file, network.taught_channels)} if teacher_file else {}
    groups += [{"params": list(teacher.parameters()), "peak": HEAD_RATE} for teacher in teachers.values()]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True)
    kept = Checkpoint(checkpoint, stills, network=network, averaged=averaged, optimiser=optimiser, **teachers)
    first = kept.resume()
    maker = ExampleMaker(stills, np.random.default_rng(first))
    network.train()
    for step in tqdm(range(first, steps), "learning the near network", steps, initial=first, disable=None):
        done = step / steps
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min((done + 1 / steps) / WARM_UP, 1, (1 - done) / 0.7)
        size = SMALL_SIZE if done < SMALL_SHARE else input_size(CAMERA_SHAPES[step % len(CAMERA_SHAPES)])
        _learn_from_batch(network, optimiser, maker, size, teachers.get("teacher"))
        _follow(averaged, network, max(1 / (AVERAGED * steps), 10 / (step + 10)))
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            kept.save(step + 1)
    return averaged.arrays()


def _learn_from_batch(
    network: Network,
    optimiser: torch.optim.Optimizer,
    maker: ExampleMaker,
    size: tuple[int, int],
    teacher: Teacher | None,
) -> None:
    examples = [maker.make(size) for _ in range(BATCH)]
    pictures = torch.from_numpy(np.stack([standardise(example.image) for example in examples]))
    outputs, maps = network.with_maps(pictures)
    total, false_alarms = loss(outputs, examples, cell_centres(size))
    upright = {i: one.clean for i, one in enumerate(examples) if one.clean is not None and not one.is_toppled}
    if teacher and upright:  # it knows little of people who lie
        total = total + teacher.loss([found[list(upright)] for found in maps], list(upright.values()))
    optimiser.zero_grad()
    total.backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
    optimiser.step()
    for i, box in false_alarms.items():
        maker.remember_false_alarm(examples[i], box)


def _follow(averaged: Network, network: Network, share: float) -> None:
    for mean, now in zip(averaged.state_dict().values(), network.state_dict().values(), strict=True):
        if mean.is_floating_point():
            mean.lerp_(now, min(share, 1))
