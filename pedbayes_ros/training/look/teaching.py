"""The second look's training loop."""

import math
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.datasets.still import Still
from pedbayes_ros.detection.upright import look
from pedbayes_ros.training.checkpoint import Checkpoint
from pedbayes_ros.training.look.collage import CollageMaker
from pedbayes_ros.training.look.examples import Examples, collage_examples
from pedbayes_ros.training.look.network import Network, loss

COLLAGES, PASSES = 200, 2  # each round draws that many collages, and goes over their crops that often
BATCH, RATE = 64, 3e-3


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
    with torch.no_grad():
        for rows in np.array_split(nobody, len(nobody) // BATCH + 1):
            logit = network(torch.from_numpy(look.standardise(examples.crops[rows])))[0][:, look.LOGIT].numpy()
            kept[rows] = (logit > -4) | (rng.random(len(rows)) < 0.25)
    return examples[kept]


def teach_look(
    stills: list[Still], hog_weights: Array, rounds: int, checkpoint: Path | None = None
) -> dict[str, Array]:
    """From nothing, or from `checkpoint` if that file exists."""
    torch.manual_seed(0)
    network = Network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.05, fused=True)
    kept = Checkpoint(checkpoint, stills, network=network, optimiser=optimiser)
    first = kept.resume()
    rng = np.random.default_rng(first)
    collages = CollageMaker(stills, rng)
    for number in tqdm(range(first, rounds), "learning the second look", rounds, initial=first, disable=None):
        done = number / rounds
        optimiser.param_groups[0]["lr"] = RATE * min(0.1 + 30 * done, 1) * (1 + math.cos(math.pi * done)) / 2
        drawn = Examples.join([collage_examples(collages.make(), hog_weights, rng) for _ in range(COLLAGES)])
        examples = hardest(drawn, network, rng)
        network.train()
        count = len(examples.crops)
        for rows in np.resize(rng.permutation(PASSES * count) % count, (PASSES * count // BATCH, BATCH)):
            batch = mirrored(examples[rows], rng)
            out, outline = network(torch.from_numpy(look.standardise(batch.crops)))
            optimiser.zero_grad()
            outlines = torch.from_numpy(batch.outlines).flatten(1).float()
            loss(out, outline, torch.from_numpy(batch.targets), outlines).backward()
            optimiser.step()
        kept.save(number + 1)
    return network.arrays()
