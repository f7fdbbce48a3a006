"""The near network in PyTorch: MobileNetV4-Conv-Small (Qin et al., 2024) with a dense head at stride 16."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.detection.near.coding import LOGIT, OUTPUTS

BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
FROZEN_LAYERS = 5  # as far as stride 8
HEAD_CHANNELS = 128
NO_MAP = -1
# An inverted bottleneck: the sizes of its depthwise kernels before and after the expansion (0 for none), its expanded
# and its output channels, and its stride.
STRIDE_16 = ((5, 5, 192, 96, 2), *[(0, 3, 192, 96, 1)] * 4, (3, 0, 384, 96, 1))
STRIDE_32 = (
    (3, 3, 576, 128, 2),
    (5, 5, 512, 128, 1),
    (0, 5, 512, 128, 1),
    (0, 5, 384, 128, 1),
    *[(0, 3, 512, 128, 1)] * 2,
)


@dataclass(frozen=True)
class Wiring:
    """A layer's place. Map 0 is the picture, and map n is the output of the nth layer."""

    source: int
    stride: int
    relu: bool
    plus: int  # the map that is added afterwards, enlarged if it is half the size


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList()
        self.wiring: list[Wiring] = []
        self._channels = [3]
        self._names: dict[int, tuple[str, str]] = {}  # of each layer's convolution and normalisation, in `BACKBONE`
        self._add(32, 3, stride=2, names=("conv_stem", "bn1"))
        for name, channels, kernel, stride in (
            ("0.0", 32, 3, 2),
            ("0.1", 32, 1, 1),
            ("1.0", 96, 3, 2),
            ("1.1", 64, 1, 1),
        ):
            self._add(channels, kernel, stride, names=(f"blocks.{name}.conv", f"blocks.{name}.bn1"))
        fine = [self._add_bottleneck(f"blocks.2.{i}", *block) for i, block in enumerate(STRIDE_16)][-1]
        for i, block in enumerate(STRIDE_32):
            self._add_bottleneck(f"blocks.3.{i}", *block)
        self._add(960, 1, names=("blocks.4.0.conv", "blocks.4.0.bn1"))
        widest = len(self.layers)
        coarse = self._add(HEAD_CHANNELS, 1)
        self._add(HEAD_CHANNELS, 1, source=fine, plus=coarse)
        for _ in range(3):
            before = len(self.layers)
            self._add(0, 3, relu=False)
            self._add(HEAD_CHANNELS, 1, plus=before)
        self._taught_maps = len(self.layers), fine, widest
        self.taught_channels = tuple(self._channels[i] for i in self._taught_maps)
        self.output = nn.Conv2d(HEAD_CHANNELS, OUTPUTS, 1)
        nn.init.normal_(self.output.weight, std=0.01)
        self.output.bias = nn.Parameter(-4.0 * (torch.arange(OUTPUTS) == LOGIT))  # few cells hold a person
        self.layers[:FROZEN_LAYERS].requires_grad_(False)

    def _add(
        self,
        channels: int,
        kernel: int,
        stride: int = 1,
        relu: bool = True,
        source: int | None = None,
        plus: int = NO_MAP,
        names: tuple[str, str] | None = None,
    ) -> int:
        """Appends a convolution, which is depthwise if `channels` is 0. Gives the number of its map."""
        source = len(self.layers) if source is None else source
        inputs = self._channels[source]
        outputs, groups = (channels, 1) if channels else (inputs, inputs)
        if names:
            self._names[len(self.layers)] = names
        convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
        self.layers.append(nn.Sequential(convolution, nn.BatchNorm2d(outputs, momentum=0.03)))
        self.wiring.append(Wiring(source, stride, relu, plus))
        self._channels.append(outputs)
        return len(self.layers)

    def _add_bottleneck(self, name: str, first: int, middle: int, expanded: int, channels: int, stride: int) -> int:
        def names(part: str) -> tuple[str, str]:
            return f"{name}.{part}.conv", f"{name}.{part}.bn"

        shortcut = len(self.layers) if stride == 1 else NO_MAP
        if first:
            self._add(0, first, relu=False, names=names("dw_start"))
        self._add(expanded, 1, names=names("pw_exp"))
        if middle:
            self._add(0, middle, stride, names=names("dw_mid"))
        return self._add(channels, 1, relu=False, plus=shortcut, names=names("pw_proj"))

    def load_backbone(self, weights: dict[str, torch.Tensor]) -> None:
        for i, names in self._names.items():
            for module, name in zip(self.layers[i].children(), names, strict=True):
                module.load_state_dict({key: weights[f"{name}.{key}"] for key in module.state_dict()})
        with torch.no_grad():
            first = next(self.parameters())
            first.copy_(first.flip(1))  # it was taught in RGB

    def head_and_backbone(self) -> tuple[list[nn.Parameter], list[nn.Parameter]]:
        """The weights that learn."""
        head = [*self.layers[len(self._names) :].parameters(), *self.output.parameters()]
        return head, list(self.layers[FROZEN_LAYERS : len(self._names)].parameters())

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        """From (N, height, width, 3) to (N, cells, OUTPUTS)."""
        return self.with_maps(pictures)[0]

    def with_maps(self, pictures: torch.Tensor) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The same, and the maps that a teacher's are held against."""
        maps = {FROZEN_LAYERS: torch.cat([self._frozen(few) for few in pictures.permute(0, 3, 1, 2).split(2)])}
        for i in range(FROZEN_LAYERS, len(self.layers)):
            wiring = self.wiring[i]
            found = self.layers[i](maps[wiring.source])
            if wiring.relu:
                found = functional.relu(found, inplace=True)
            if wiring.plus != NO_MAP:
                other = maps[wiring.plus]
                found = found + (other if other.shape == found.shape else functional.interpolate(other, scale_factor=2))
            maps[i + 1] = found
        outputs = self.output(maps[len(self.layers)]).permute(0, 2, 3, 1).flatten(1, 2)
        return outputs, [maps[i] for i in self._taught_maps]

    def _frozen(self, maps: torch.Tensor) -> torch.Tensor:
        """These maps are large, so they are best taken a few pictures at a time, within the cache."""
        for i in range(FROZEN_LAYERS):
            weight, bias = self._folded(i)
            maps = functional.conv2d(maps, weight, bias, self.wiring[i].stride, weight.shape[-1] // 2).relu_()
        return maps

    def _folded(self, i: int) -> tuple[torch.Tensor, torch.Tensor]:
        """A layer's weight and bias, with its normalisation folded in."""
        state = self.layers[i].state_dict()
        gain = state["1.weight"] / (state["1.running_var"] + 1e-5).sqrt()
        return state["0.weight"] * gain[:, None, None, None], state["1.bias"] - gain * state["1.running_mean"]

    def arrays(self) -> dict[str, Array]:
        """The weights as the kernel reads them."""
        output = self.output.state_dict()
        tensors = {"output": output["weight"][:, :, 0, 0].T, "output_bias": output["bias"]}
        for i in range(len(self.layers)):
            weight, tensors[f"bias{i}"] = self._folded(i)
            tensors[f"kernel{i}"] = weight.permute(2, 3, 1, 0)
        found = {name: np.ascontiguousarray(tensor.numpy(), np.float16) for name, tensor in tensors.items()}
        return found | {"wiring": np.array([list(vars(wiring).values()) for wiring in self.wiring], np.int32)}
