"""The teacher: the encoder of DETR with ResNet-50 (Carion et al., 2020), run from its published weights."""

import torch
from torch import Tensor
from torch.nn import functional

BACKBONE = "model.backbone.conv_encoder.model."
BLOCKS, LAYERS, HEADS = (3, 4, 6, 3), 6, 8
CHANNELS = (256, 256, 1024)  # of what `maps` gives
MEAN, DEVIATION = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)


class Detr:
    def __init__(self, weights: dict[str, Tensor], device: str) -> None:
        """Each normalisation of the backbone is folded into its convolution."""
        for norm in [name.removesuffix(".running_var") for name in weights if name.endswith("running_var")]:
            conv = norm.replace(".bn", ".conv").replace("downsample.1", "downsample.0")
            gain = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
            weights[f"{conv}.weight"] = weights[f"{conv}.weight"] * gain[:, None, None, None]
            weights[f"{conv}.bias"] = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
        self.weights, self._device = {name: value.to(device) for name, value in weights.items()}, device

    @torch.no_grad()
    def maps(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From BGR bytes (N, height, width, 3): the encoder's map at stride 32, twice, and the backbone's at 16."""
        mean, deviation = torch.tensor([MEAN, DEVIATION], device=self._device)
        x = ((pictures.flip(-1) - mean) / deviation).permute(0, 3, 1, 2)
        x = functional.max_pool2d(self._conv(f"{BACKBONE}conv1", x, 2).relu_(), 3, 2, 1)
        for layer, blocks in enumerate(BLOCKS, 1):
            before = x
            for block in range(blocks):
                name, stride = f"{BACKBONE}layer{layer}.{block}.", 2 if layer > 1 and not block else 1
                shortcut = x if block else self._conv(f"{name}downsample.0", x, stride)
                x = self._conv(f"{name}conv2", self._conv(f"{name}conv1", x).relu_(), stride).relu_()
                x = (self._conv(f"{name}conv3", x) + shortcut).relu_()
        size, places = x.shape[2:], self.places(*x.shape[2:])
        x = self._conv("model.input_projection", x).flatten(2).transpose(1, 2)
        for name in (f"model.encoder.layers.{n}" for n in range(LAYERS)):
            x = self.feed_forward(name, self.attend(f"{name}.self_attn", x, x + places, x + places, x))
        encoded = x.transpose(1, 2).unflatten(2, size)
        return encoded, encoded, before

    def places(self, rows: int, columns: int) -> Tensor:
        """The positional encoding."""
        periods = 10000 ** (torch.arange(64) / 64)
        angles = [torch.arange(1, n + 1)[:, None] / n * 2 * torch.pi / periods for n in (rows, columns)]
        y, x = (torch.stack([angle.sin(), angle.cos()], -1).flatten(1) for angle in angles)
        return torch.cat([y.repeat_interleave(columns, 0), x.repeat(rows, 1)], 1).to(self._device)

    def attend(self, name: str, x: Tensor, *queries_keys_values: Tensor) -> Tensor:
        parts = zip("qkv", queries_keys_values, strict=True)
        heads = [self.linear(f"{name}.{part}_proj", y).unflatten(-1, (HEADS, -1)).transpose(1, 2) for part, y in parts]
        attended = functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
        return self.norm(f"{name}_layer_norm", x + self.linear(f"{name}.out_proj", attended))

    def feed_forward(self, name: str, x: Tensor) -> Tensor:
        hidden = self.linear(f"{name}.fc1", x).relu_()
        return self.norm(f"{name}.final_layer_norm", x + self.linear(f"{name}.fc2", hidden))

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, *self._pair(name))

    def norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], *self._pair(name))

    def _conv(self, name: str, x: Tensor, stride: int = 1) -> Tensor:
        weight, bias = self._pair(name)
        return functional.conv2d(x, weight, bias, stride, weight.shape[-1] // 2)

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
