"""Trains the second look with PyTorch, which nothing else needs, and exports it as plain arrays."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import tqdm

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.datasets.masked import MaskedImage
from pedbayes_ros.detection.upright import look
from pedbayes_ros.training.look.collage import CollageMaker
from pedbayes_ros.training.look.examples import Examples, collage_examples

CHANNELS = (3, 16, 32, 32, 64, 64, 96)
EMBEDDING = 128
ROUNDS, COLLAGES, PASSES = 60, 500, 2  # each round draws that many collages, and goes over their crops that often
BATCH, RATE = 64, 3e-3


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv2d(CHANNELS[i], CHANNELS[i + 1], 3, stride, 1, bias=False) for i, stride in enumerate(look.STRIDES)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(channels) for channels in CHANNELS[1:])
        self.dense = nn.Linear(5 * 3 * CHANNELS[-1], EMBEDDING)
        self.output = nn.Linear(EMBEDDING, 8)
        self.outline = nn.Linear(EMBEDDING, 200)  # a side task that teaches shape; it is not exported

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        maps = pictures.permute(0, 3, 1, 2)
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            maps = functional.relu(norm(convolution(maps)), inplace=True)
        embedding = functional.relu(self.dense(maps.permute(0, 2, 3, 1).flatten(1)))
        return self.output(embedding).float(), self.outline(embedding).float()

    def arrays(self) -> dict[str, Array]:
        """The weights as `Look` reads them, with each normalisation folded into its convolution."""
        state = {name: value.numpy() for name, value in self.state_dict().items()}
        found = {}
        for i in range(len(look.STRIDES)):
            gain = state[f"norms.{i}.weight"] / np.sqrt(state[f"norms.{i}.running_var"] + 1e-5)
            found[f"kernel{i}"] = state[f"convolutions.{i}.weight"].transpose(2, 3, 1, 0) * gain
            found[f"bias{i}"] = state[f"norms.{i}.bias"] - gain * state[f"norms.{i}.running_mean"]
        for name in ("dense", "output"):
            found[name], found[f"{name}_bias"] = state[f"{name}.weight"].T, state[f"{name}.bias"]
        return {name: np.ascontiguousarray(value, np.float16) for name, value in found.items()}


def loss(out: torch.Tensor, outline: torch.Tensor, targets: torch.Tensor, outlines: torch.Tensor) -> torch.Tensor:
    known, drawn = targets.isfinite(), outlines.isfinite()
    targets = targets.nan_to_num()
    error = (out - targets).abs()
    terms = torch.zeros_like(out)
    terms[:, look.LOGIT] = 3 * functional.binary_cross_entropy_with_logits(
        out[:, look.LOGIT], targets[:, look.LOGIT], reduction="none"
    )
    for column, weight in ((look.COLUMN, 1), (look.HEAD, 1), (look.FEET, 1), (look.LOG_WIDTH, 0.3), (look.VISIBLE, 2)):
        terms[:, column] = weight * error[:, column]
    for row, scale in ((look.HEAD, look.HEAD_LOG_SIGMA), (look.FEET, look.FEET_LOG_SIGMA)):
        terms[:, row] += 0.2 * (error[:, row].detach() * (-out[:, scale]).exp() + out[:, scale])  # Laplace likelihood
    shape = functional.binary_cross_entropy_with_logits(outline, outlines.nan_to_num(), reduction="none")
    return (terms * known).sum(dim=1).mean() + 6 * (shape * drawn).mean()


def mirrored(examples: Examples, rng: np.random.Generator) -> Examples:
    """The same, with a random half flipped from left to right."""
    flip = rng.random(len(examples.crops)) < 0.5
    examples.crops[flip] = examples.crops[flip, :, ::-1]
    examples.outlines[flip] = examples.outlines[flip, :, ::-1]
    examples.targets[flip, look.COLUMN] *= -1
    return examples


def hardest(examples: Examples, network: Network, rng: np.random.Generator) -> Examples:
    """The same, without most of the crops of nobody that the network already rejects."""
    nobody = np.flatnonzero(np.isnan(examples.targets[:, look.COLUMN]))
    kept = np.ones(len(examples.crops), bool)
    network.eval()
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        for rows in np.array_split(nobody, len(nobody) // BATCH + 1):
            logit = network(torch.from_numpy(look.standardise(examples.crops[rows])))[0][:, look.LOGIT].numpy()
            kept[rows] = (logit > -4) | (rng.random(len(rows)) < 0.25)
    return examples[kept]


def train_look(photos: list[MaskedImage], unsure: list[Array], hog_weights: Array) -> dict[str, Array]:
    """Learns from fresh collages in each round. `unsure` holds each photo's boxes that may be unlabelled people."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    collages, network = CollageMaker(photos, unsure, rng), Network()
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.05, foreach=True)
    for done in tqdm(np.arange(ROUNDS) / ROUNDS, "learning the second look", disable=None):
        optimiser.param_groups[0]["lr"] = RATE * min(0.1 + 30 * done, 1) * (1 + np.cos(np.pi * done)) / 2
        drawn = Examples.join([collage_examples(collages.make(), hog_weights, rng) for _ in range(COLLAGES)])
        examples = hardest(drawn, network, rng)
        network.train()
        count = len(examples.crops)
        for rows in np.resize(rng.permutation(PASSES * count) % count, (PASSES * count // BATCH, BATCH)):
            batch = mirrored(examples[rows], rng)
            with torch.autocast("cpu", torch.bfloat16):
                out, outline = network(torch.from_numpy(look.standardise(batch.crops)))
            optimiser.zero_grad()
            outlines = torch.from_numpy(batch.outlines).flatten(1).float()
            loss(out, outline, torch.from_numpy(batch.targets), outlines).backward()
            optimiser.step()
    return network.arrays()
