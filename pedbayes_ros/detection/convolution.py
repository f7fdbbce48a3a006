"""Hands a model's convolutions to the kernel."""

from pedbayes_ros import _conv
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Part


def convolutions(part: Part, wiring: Array) -> _conv.Network:
    kernels = [part[f"kernel{i}"] for i in range(len(wiring))]
    biases = [part[f"bias{i}"] for i in range(len(wiring))]
    try:
        return _conv.Network(kernels, biases, wiring)
    except ValueError as error:
        raise InputError(f"the model is damaged: {error}") from None
