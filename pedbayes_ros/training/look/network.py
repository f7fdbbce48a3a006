"""The second look in PyTorch, its loss, and its export as plain arrays."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.detection.upright import look

CHANNELS = (3, 16, 32, 32, 64, 64, 96)
EMBEDDING = 128


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv2d(CHANNELS[i], CHANNELS[i + 1], 3, stride, 1, bias=False) for i, stride in enumerate(look.STRIDES)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(channels) for channels in CHANNELS[1:])
        self.dense = nn.Linear(5 * 3 * CHANNELS[-1], EMBEDDING)
        self.output = nn.Linear(EMBEDDING, look.OUTPUTS)
        self.outline = nn.Linear(EMBEDDING, 200)  # a side task that teaches shape; it is not exported

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        maps = pictures.permute(0, 3, 1, 2)
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            maps = functional.relu(norm(convolution(maps)), inplace=True)
        embedding = functional.relu(self.dense(maps.permute(0, 2, 3, 1).flatten(1)))
        return self.output(embedding), self.outline(embedding)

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
    for column, weight in ((look.COLUMN, 1), (look.HEAD, 1), (look.FEET, 1), (look.LOG_WIDTH, 0.3)):
        terms[:, column] = weight * error[:, column]
    for row, scale in ((look.HEAD, look.HEAD_LOG_SIGMA), (look.FEET, look.FEET_LOG_SIGMA)):
        terms[:, row] += 0.2 * (error[:, row].detach() * (-out[:, scale]).exp() + out[:, scale])  # Laplace likelihood
    shape = functional.binary_cross_entropy_with_logits(outline, outlines.nan_to_num(), reduction="none")
    return (terms * known).sum(dim=1).mean() + 6 * (shape * drawn).mean()
