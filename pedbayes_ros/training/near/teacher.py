"""Distillation from YOLOX: the near network learns to predict the teacher's maps, as well as the labels.

Those maps tell a chair from a bottle from a person, which labels of people alone do not. They keep a few thousand
stills from being learnt by heart.
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError

WEIGHTS = (4.0, 2.0, 3.0)  # of the head's map, and of the backbone's at strides 16 and 32
HEAD_DEPTH = 5  # convolutions from a level of YOLOX-nano's pyramid to its last map


class Teacher(nn.Module):
    """Its own weights are the linear maps from the student's channels to the teacher's."""

    def __init__(self, path: Path, student_channels: tuple[int, ...]) -> None:
        super().__init__()
        self._session = _session_with_maps(path)
        channels = [len(found[0]) for found in self._maps([np.zeros((64, 64, 3), np.uint8)])]
        self.projections = nn.ModuleList(map(nn.Conv2d, student_channels, channels, (1, 1, 1)))
        for weights in self.parameters():
            nn.init.zeros_(weights)
        self._moments: list[tuple[torch.Tensor, torch.Tensor]] = []

    def loss(self, student_maps: list[torch.Tensor], pictures: list[Array]) -> torch.Tensor:
        """The teacher sees the pictures before they are spoilt. Its channels are standardised by the first batch."""
        wanted = self._maps(pictures)
        if not self._moments:
            axes = (0, 2, 3)
            self._moments = [(m.mean(axes, keepdim=True), m.std(axes, keepdim=True) + 0.1 * m.std()) for m in wanted]
        parts = zip(WEIGHTS, self.projections, student_maps, wanted, self._moments, strict=True)
        return sum(
            weight * functional.mse_loss(projection(own), (theirs - mean) / deviation)
            for weight, projection, own, theirs, (mean, deviation) in parts
        )

    def _maps(self, pictures: list[Array]) -> list[torch.Tensor]:
        name = self._session.get_inputs()[0].name
        runs = [self._session.run(None, {name: one.transpose(2, 0, 1)[None].astype(np.float32)}) for one in pictures]
        *heads_16, level_16, box_32, class_32, level_32 = (
            torch.from_numpy(np.vstack(m)) for m in zip(*runs, strict=True)
        )
        heads_32 = [functional.interpolate(found, scale_factor=2) for found in (box_32, class_32)]
        return [torch.cat([*heads_16, *heads_32], dim=1), level_16, level_32]


def _session_with_maps(path: Path) -> Any:
    """It takes any size. For strides 16 and 32 it gives the last maps of both branches, and the pyramid's level."""
    import onnx
    import onnxruntime

    try:
        model = onnx.shape_inference.infer_shapes(onnx.load(str(path)))
        makers = {name: node for node in model.graph.node for name in node.output}

        def before_convolution(name: str) -> str:
            while makers[name].op_type != "Conv":
                name = makers[name].input[0]
            return str(makers[name].input[0])

        names = []
        for level in makers[makers[model.graph.output[0].name].input[0]].input[1:]:
            boxes, _, classes = makers[makers[level].input[0]].input
            names += [before_convolution(boxes), before_convolution(classes), before_convolution(classes)]
            for _ in range(HEAD_DEPTH):
                names[-1] = before_convolution(names[-1])
        model = onnx.utils.Extractor(model).extract_model([model.graph.input[0].name], names)
        del model.graph.value_info[:]
        for value in (*model.graph.input, *model.graph.output):
            for axis in (2, 3):
                value.type.tensor_type.shape.dim[axis].dim_param = f"{value.name}_{axis}"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(model.SerializeToString(), options)
    except Exception as error:  # another graph fails at any step, and ONNX's errors share no narrower base
        raise InputError(f"the teacher {path} must be Megvii's export of YOLOX-nano, undecoded: {error!r}") from None
