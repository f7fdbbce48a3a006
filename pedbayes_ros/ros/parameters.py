"""A stage's settings as ROS parameters."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.settings import Declaration, Settings, refuse_unknown
from pedbayes_ros.ros.node_settings import NODE_SETTINGS

OF_ROS = ("use_sim_time", "start_type_description_service")


def declare(node: Node, kinds: Iterable[type[Settings]]) -> dict[str, Any]:
    """The checked values, which follow what is set later.

    `node` must have declared its overrides automatically, which is how a misspelt one shows.
    """
    given = {name: node.get_parameter(name).value for name in node.get_parameters_by_prefix("")}
    given = {
        name: value for name, value in given.items() if name not in OF_ROS and not name.startswith("qos_overrides")
    }
    own = {declared.name: declared for kind in kinds for declared in kind.declarations()}
    if given.keys() - own.keys() - {"model"}:
        from pedbayes_ros.pipeline import SETTINGS  # a file may give every node the same parameters, under /**

        refuse_unknown(given, (declared.name for kind in SETTINGS + NODE_SETTINGS for declared in kind.declarations()))
    for name in given:
        node.undeclare_parameter(name)
    values = {name: declared.convert(given.get(name, declared.default)) for name, declared in own.items()}
    for name, declared in own.items():
        node.declare_parameter(name, values[name], _descriptor(declared), ignore_override=True)
    node.add_on_set_parameters_callback(partial(_set, values, own))
    return values


def _set(values: dict[str, Any], own: dict[str, Declaration], parameters: list[Parameter]) -> SetParametersResult:
    try:
        values.update({one.name: own[one.name].convert(one.value) for one in parameters if one.name in own})
    except InputError as error:
        return SetParametersResult(successful=False, reason=str(error))
    return SetParametersResult(successful=True)


def _descriptor(declared: Declaration) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=declared.meaning, read_only=not declared.is_live)
    descriptor.dynamic_typing = declared.default is None  # the only way to let a parameter stay unset
    if declared.choices:
        descriptor.additional_constraints = f"one of {', '.join(map(str, declared.choices))}"
    if declared.limits:
        low, high = map(declared.kind, declared.limits)
        if declared.kind is int:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
