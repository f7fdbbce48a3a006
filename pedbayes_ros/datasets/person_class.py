"""Which of a data set's classes are people."""

from collections.abc import Mapping
from pathlib import Path

from pedbayes_ros.core.errors import InputError

PERSON_NAMES = ("person", "people", "pedestrian", "human", "man", "woman", "child", "boy", "girl")


def person_classes(names: Mapping[int, str], source: Path) -> set[int]:
    """Those with a name for a person, in the singular or with an s."""
    found = {number for number, name in names.items() if str(name).strip().lower().removesuffix("s") in PERSON_NAMES}
    if not found:
        listed = ", ".join(map(str, names.values()))
        raise InputError(f"{source} has no class of people among {listed or 'none'}: name it 'person'")
    return found
