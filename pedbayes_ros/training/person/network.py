"""The person network: MobileNetV4-Conv-Small (Qin et al., 2024) under a pyramid with heads at strides 32, 16 and 8.

Every layer is relu(convolution(maps[source]) + bias) + maps[plus], as the kernel runs it.
"""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.model import Part
from pedbayes_ros.detection.coding import CONTRAST_FLOOR, OUTPUTS, SCORE

NO_MAP = -1
STEM = (("0.0", 32, 3, 2), ("0.1", 32, 1, 1), ("1.0", 96, 3, 2), ("1.1", 64, 1, 1))  # name, channels, size, stride
# An inverted bottleneck: the sizes of its depthwise kernels before and after the expansion (0 for none), its expanded
# and its output channels, and its stride.
STRIDE_16 = ((5, 5, 192, 96, 2), *[(0, 3, 192, 96, 1)] * 4, (3, 0, 384, 96, 1))
STRIDE_32 = ((3, 3, 576, 128, 2), (5, 5, 512, 128, 1), (0, 5, 512, 128, 1), (0, 5, 384, 128, 1))
STRIDE_32_END = ((0, 3, 512, 128, 1),) * 2
PYRAMID = ((128, (7, 5), 96), (96, (5, 5, 3), 48), (48, (5, 3), 0))  # channels, depthwise sizes, the next's channels
FIRST_LOGIT = -4.6  # few cells hold a person


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList()
        self.wiring: list[list[int]] = []  # source, stride, relu, plus. Map 0 is the picture, and map n the nth layer's

    def forward(self, pictures: torch.Tensor) -> list[torch.Tensor]:
        """All maps, from BGR (N, height, width, 3)."""
        variance, mean = torch.var_mean(pictures, (1, 2, 3), keepdim=True)
        maps = [((pictures - mean) / (variance + CONTRAST_FLOOR**2).sqrt()).permute(0, 3, 1, 2)]
        for layer, (source, _, relu, plus) in zip(self.layers, self.wiring, strict=True):
            found = layer(maps[source]).relu_() if relu else layer(maps[source])
            if plus != NO_MAP:
                is_half = maps[plus].shape != found.shape
                found = found + (functional.interpolate(maps[plus], scale_factor=2) if is_half else maps[plus])
            maps.append(found)
        return maps

    def heads(self, maps: list[torch.Tensor]) -> list[torch.Tensor]:
        read = {number for source, _, _, plus in self.wiring for number in (source, plus)}
        return [found for number, found in enumerate(maps) if number not in read]

    def arrays(self) -> dict[str, Array]:
        """The weights as the kernel reads them, each normalisation folded in."""
        found = {"wiring": np.array(self.wiring, np.int32)}
        for i, layer in enumerate(self.eval().layers):
            folded = nn.utils.fuse_conv_bn_eval(*layer) if len(layer) > 1 else layer[0]
            for name, tensor in ((f"kernel{i}", folded.weight.permute(2, 3, 1, 0)), (f"bias{i}", folded.bias)):
                found[name] = np.ascontiguousarray(tensor.detach().cpu().numpy(), np.float16)
        return found


class Folded(Network):
    """A model's network, to train on from."""

    def __init__(self, part: Part) -> None:
        super().__init__()
        self.wiring = part["wiring"].tolist()
        for i, (_, stride, _, _) in enumerate(self.wiring):
            size, _, inputs, outputs = part[f"kernel{i}"].shape
            groups = outputs if inputs == 1 else 1
            convolution = nn.Conv2d(inputs * groups, outputs, size, stride, size // 2, groups=groups)
            weights = {"weight": part[f"kernel{i}"].transpose(3, 2, 0, 1), "bias": part[f"bias{i}"]}
            convolution.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
            self.layers.append(nn.Sequential(convolution))


class Fresh(Network):
    """With ImageNet's weights in the backbone, and a pyramid that has learnt nothing."""

    def __init__(self, backbone: dict[str, torch.Tensor]) -> None:
        super().__init__()
        self._backbone, self.channels = backbone, [3]
        self._add(32, 3, 2, names=("conv_stem", "bn1"))
        self.layers[0][0].weight.data = self.layers[0][0].weight.data.flip(1)  # it was trained in RGB
        for name, channels, size, stride in STEM:
            fine = self._add(channels, size, stride, names=(f"blocks.{name}.conv", f"blocks.{name}.bn1"))
        for i, block in enumerate(STRIDE_16):
            middle = self._add_bottleneck(f"blocks.2.{i}", *block)
        for i, block in enumerate(STRIDE_32 + STRIDE_32_END):
            self._add_bottleneck(f"blocks.3.{i}", *block)
        coarse = self._add(960, 1, names=("blocks.4.0.conv", "blocks.4.0.bn1"))

        self.imitating, above = [coarse], NO_MAP  # the maps that are held against the teacher's
        for source, (channels, sizes, next_channels) in zip((coarse, middle, fine), PYRAMID, strict=True):
            level = self._add(channels, 1, source=source, plus=above)
            for size in sizes:
                self._add(0, size, relu=False)
                level = self._add(channels, 1, plus=level)
            self.imitating.append(level)
            self._add_head()
            above = self._add(next_channels, 1, source=level) if next_channels else NO_MAP
        self.imitating.pop()

    def _add(
        self,
        channels: int,
        size: int,
        stride: int = 1,
        relu: bool = True,
        source: int | None = None,
        plus: int = NO_MAP,
        names: tuple[str, ...] = (),
    ) -> int:
        """Appends a convolution, depthwise if `channels` is 0, with the backbone's weights of those names."""
        source = len(self.layers) if source is None else source
        inputs = self.channels[source]
        outputs, groups = (channels, 1) if channels else (inputs, inputs)
        convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
        self.layers.append(nn.Sequential(convolution, nn.BatchNorm2d(outputs, momentum=0.03)))
        for module, name in zip(self.layers[-1], names, strict=False):
            module.load_state_dict({key: self._backbone[f"{name}.{key}"] for key in module.state_dict()})
        self.wiring.append([source, stride, relu, plus])
        self.channels.append(outputs)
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

    def _add_head(self) -> None:
        self._add(0, 3)
        self._add(OUTPUTS, 1, relu=False)
        head = self.layers[-1][0]
        nn.init.normal_(head.weight, std=0.01)
        head.bias = nn.Parameter(FIRST_LOGIT * (torch.arange(OUTPUTS) == SCORE))
        del self.layers[-1][1]
