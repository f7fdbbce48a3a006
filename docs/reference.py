"""Prints docs/reference.md, from the code. `make docs` saves it."""

import importlib
from pathlib import Path

from pedbayes_ros.ros.launching.graph import ARGUMENTS, NODES
from pedbayes_ros.ros.settings import LifecycleSettings
from pedbayes_ros.ros.topics import BODIES

ROOT = Path(__file__).parent.parent
MESSAGES = ("People", "Person", "DetectionArray", "Detection", "Evidence", "Scene", "CameraPose")
INTERFACES = [*(f"msg/{name}.msg" for name in MESSAGES), "srv/Follow.srv"]
HEAD = """# Reference

`make docs` writes this page from the code. Topic names are relative, and all outputs are reliable, volatile and of
depth 10. Every node also reports on `/diagnostics`. A parameter can be set while its node runs, unless it is
fixed; `pedbayes run --set NAME=VALUE` takes those of the method.
"""


def table(header, rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows)) + "\n"


def parameter(declared):
    allowed = " to ".join(map(str, declared.limits or ())) or ", ".join(f"`{one}`" for one in declared.choices or ())
    default = "unset" if declared.default in (None, "") else f"`{str(declared.default).lower()}`"
    return f"`{declared.name}`", default, allowed, declared.meaning + (" Fixed." if declared.is_fixed else "")


def sections():
    yield HEAD
    yield "## Launch arguments\n"
    yield "Both launch files take these. One that is left out leaves the parameter file's value, or the default.\n"
    yield table(["Argument", "Meaning"], [(f"`{name}`", meaning) for name, meaning in ARGUMENTS.items()])
    for name in NODES["static"]:
        node = getattr(importlib.import_module(f"pedbayes_ros.nodes.{name}"), f"{name.capitalize()}Node")
        yield f"## `{name}`\n"
        outputs = (*node.OUTPUTS, BODIES) if name == "reidentifier" else node.OUTPUTS
        for title, topics in (("Subscribes to", node.INPUTS), ("Publishes", outputs)):
            yield table([title, "Type", "Meaning"], [(f"`{t.name}`", f"`{t.kind}`", t.meaning) for t in topics])
        if node.SERVICES:
            yield table(
                ["Serves", "Type", "Meaning"], [(f"`{t.name}`", f"`{t.kind}`", t.meaning) for t in node.SERVICES]
            )
        rows = [parameter(declared) for kind in (*node.SETTINGS, LifecycleSettings) for declared in kind.declarations()]
        yield table(["Parameter", "Default", "Allowed", "Meaning"], rows)
    yield "## Messages\n"
    for name in INTERFACES:
        definition = (ROOT / name).read_text()
        yield f"### `{Path(name).stem}`\n\n```\n{definition}```\n"


if __name__ == "__main__":
    print("\n".join(sections()), end="")
