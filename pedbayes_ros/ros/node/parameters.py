"""A node's settings as ROS parameters."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.settings import Declaration, Settings, misspelling, refuse_unknown
from pedbayes_ros.ros.launching.graph import PARAMETERS
from pedbayes_ros.ros.node import parameter_files

S = TypeVar("S", bound=Settings)
NEAR_MISS = 0.8  # the likeness from which another name may be ours, misspelt


def overrides(arguments: Mapping[str, str]) -> list[Parameter]:
    found = [Parameter(name, value=text) for name, text in arguments.items() if name in PARAMETERS]
    if "use_sim_time" in arguments:
        found.append(Parameter("use_sim_time", value=arguments["use_sim_time"].lower() in ("true", "1")))
    return found


class Parameters:
    """Declares them, and keeps the settings in step with what is set later.

    The node must have declared its overrides automatically, which is how a misspelt one shows. What a launch gives to
    all nodes may be anybody's, so an unknown name is refused only in a section that is written for this node.
    """

    def __init__(self, node: Node, kinds: Iterable[type[Settings]], on_change: Callable[[Any], None]) -> None:
        given = {name: node.get_parameter(name).value for name in node.get_parameters_by_prefix("")}
        given = {name: value for name, value in given.items() if not parameter_files.is_of_ros(name)}
        written_for_it = parameter_files.names_for(node.get_name(), sys.argv)
        refuse_unknown((name for name in given if name in written_for_it), PARAMETERS)
        near_misses = (misspelling(name, PARAMETERS, NEAR_MISS) for name in given if name not in PARAMETERS)
        self.notes = [f"{text}, so it is ignored" for text in near_misses if text]

        self._settings = {kind: kind.pick(given) for kind in kinds}
        self._declared = {one.name: (one, kind) for kind in self._settings for one in kind.declarations()}
        self._on_change = on_change
        for name in given:
            node.undeclare_parameter(name)
        for name, (declared, kind) in self._declared.items():
            node.declare_parameter(name, getattr(self.of(kind), name), _descriptor(declared), ignore_override=True)
        node.add_on_set_parameters_callback(self._set)

    def of(self, kind: type[S]) -> S:
        return self._settings[kind]  # type: ignore[return-value]

    def _set(self, parameters: list[Parameter]) -> SetParametersResult:
        own = [one for one in parameters if one.name in self._declared]
        try:
            values = {one.name: self._declared[one.name][0].convert(one.value) for one in own}
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for name, value in values.items():
            settings = self.of(self._declared[name][1])
            setattr(settings, name, value)
            self._on_change(settings)
        return SetParametersResult(successful=True)


def _descriptor(declared: Declaration) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=declared.meaning, read_only=declared.is_fixed)
    # Only so can a parameter stay unset, and can 3 be set for 3.0.
    descriptor.dynamic_typing = declared.default is None or declared.kind is float
    if declared.choices:
        descriptor.additional_constraints = f"one of {', '.join(map(str, declared.choices))}"
    if declared.limits:
        low, high = map(declared.kind, declared.limits)
        if declared.kind is int:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
