"""A setting is declared once, in its stage's dataclass. ROS parameters, `--set` and the manual derive from that."""

import dataclasses
import difflib
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, get_args, get_type_hints

from pedbayes_ros.core.errors import InputError

S = TypeVar("S", bound="Settings")


@dataclasses.dataclass(frozen=True)
class Declaration:
    """All that is known of one setting. A default of None means that it may be left unset."""

    name: str
    kind: type
    default: Any
    meaning: str
    limits: tuple[float, float] | None
    choices: tuple[Any, ...] | None
    is_fixed: bool  # a stage is built from it, so it cannot be set while running

    def convert(self, value: Any) -> Any:
        """The value in this setting's type, from text or from a number."""
        if value is None and self.default is None:
            return None
        try:
            value = {"true": True, "false": False}[str(value).lower()] if self.kind is bool else self.kind(str(value))
        except (KeyError, ValueError):
            wanted = {bool: "true or false", int: "a whole number", float: "a number"}[self.kind]
            raise InputError(f"{self.name} must be {wanted}, not {value!r}") from None
        if self.limits and not self.limits[0] <= value <= self.limits[1]:
            raise InputError(f"{self.name} must be from {self.limits[0]} to {self.limits[1]}, not {value}")
        if self.choices and value not in self.choices:
            raise InputError(f"{self.name} must be one of {', '.join(map(str, self.choices))}, not {value!r}")
        return value


def setting(
    default: Any,
    meaning: str,
    limits: tuple[float, float] | None = None,
    choices: tuple[Any, ...] | None = None,
    is_fixed: bool = False,
) -> Any:
    """A field of a `Settings` dataclass."""
    metadata = {"meaning": meaning, "limits": limits, "choices": choices, "is_fixed": is_fixed}
    return dataclasses.field(default=default, metadata=metadata)


@dataclasses.dataclass
class Settings:
    """Base of each stage's settings. Names are unique across the stages, and values are checked when built.

    A stage keeps its settings and reads them as it works, so they can be set while it runs.
    """

    def __post_init__(self) -> None:
        for declared in self.declarations():
            setattr(self, declared.name, declared.convert(getattr(self, declared.name)))

    @classmethod
    def declarations(cls) -> list[Declaration]:
        kinds = {name: (get_args(hint) or (hint,))[0] for name, hint in get_type_hints(cls).items()}
        return [Declaration(f.name, kinds[f.name], f.default, **f.metadata) for f in dataclasses.fields(cls)]

    @classmethod
    def pick(cls: type[S], values: Mapping[str, Any]) -> S:
        """These settings, from a mapping that may hold other stages' too."""
        return cls(**{f.name: values[f.name] for f in dataclasses.fields(cls) if f.name in values})


def refuse_unknown(names: Iterable[str], known: Iterable[str]) -> None:
    """Raise for the first name that is no setting, with the nearest one that is."""
    known = list(known)
    for name in names:
        if name not in known:
            raise InputError(misspelling(name, known))


def retirement(name: str) -> str:
    """The warning for an option of an earlier release, which must not stop a program that gives it."""
    return f"{name} has no effect, as its stage is gone: see CHANGELOG.md"


def misspelling(name: str, known: Iterable[str], least_likeness: float = 0.0) -> str:
    """Which of `known` may have been meant, in a sentence; or "" if none is that like it."""
    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=least_likeness)
    return f"there is no setting {name!r}; the nearest is {nearest[0]!r}" if nearest else ""
