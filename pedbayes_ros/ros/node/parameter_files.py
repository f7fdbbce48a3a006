"""Whom the sections of a parameter file address. ROS applies them, and says nothing of one that it cannot."""

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from pedbayes_ros.core.files import reading

WILDCARDS = {"**": "(/[^/]+)*", "*": "/[^/]+"}


def is_of_ros(name: str) -> bool:
    return name in ("use_sim_time", "start_type_description_service") or name.startswith("qos_overrides")


def names_for(node: str, argv: Iterable[str]) -> set[str]:
    """The parameters in the sections that end in this node's name, over all the files on that command line."""
    paths = [path for flag, path in itertools.pairwise(argv) if flag == "--params-file"]
    sections = (section for path in paths for section in sections_of(path))
    return {name for address, names in sections if address.endswith(f"/{node}") for name in names}


def unmatched_sections(path: str, nodes: list[str]) -> list[str]:
    """Those that address none of these fully qualified names."""
    return [address for address, _ in sections_of(path) if not any(_matches(address, node) for node in nodes)]


def sections_of(path: str) -> list[tuple[str, list[str]]]:
    """Each one's address, and the names in it."""
    with reading(path, "parameter file in YAML"):
        return list(_sections(yaml.load(Path(path).read_bytes(), yaml.BaseLoader), ""))


def _sections(tree: Any, address: str) -> Iterator[tuple[str, list[str]]]:
    for key, branch in tree.items() if isinstance(tree, dict) else ():
        if key == "ros__parameters":
            yield address, list(branch)
        else:
            yield from _sections(branch, f"{address}/{key.strip('/')}")


def _matches(address: str, node: str) -> bool:
    pattern = "".join(WILDCARDS.get(word, f"/{re.escape(word)}") for word in address.split("/")[1:])
    return bool(re.fullmatch(pattern, node))
