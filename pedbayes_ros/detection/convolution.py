"""Hands a model's convolutions to the kernel."""

from pedbayes_ros import _kernels
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Part


def convolutions(part: Part, outputs: int) -> _kernels.Network:
    """Each of its heads must have that many channels."""
    layers = range(len(part["wiring"]))
    kernels, biases = [part[f"kernel{i}"] for i in layers], [part[f"bias{i}"] for i in layers]
    try:
        return _kernels.Network(kernels, biases, part["wiring"], outputs)
    except ValueError as error:
        raise InputError(f"the model is damaged: {error}") from None
