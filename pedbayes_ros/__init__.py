"""One ordinary camera as a people sensor for a robot. The nodes and the command need nothing of this file."""

import importlib
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pedbayes_ros.sensor import InputError, Observation, PeopleSensor, Person, Status

__all__ = ["InputError", "Observation", "PeopleSensor", "Person", "Status"]

# A checkout must not hide the generated messages and compiled kernels of the installed package.
__path__ = extend_path(__path__, __name__)


def __getattr__(name: str) -> Any:
    """On first use, so that a program that only imports our messages loads none of the method."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("pedbayes_ros.sensor"), name)
