"""Output appears whole or not at all, and replaces nothing unasked."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pedbayes_ros.core.errors import InputError


@contextmanager
def staged(folder: Path, names: list[str], overwrite: bool) -> Iterator[Path]:
    """A scratch folder in which to write `names`. They move into `folder` only if the block ends well."""
    for name in names:
        target = folder / name
        if target.exists() and not overwrite:
            raise InputError(f"{target} exists: choose another --out, or pass --overwrite")
        if target.is_dir() and not (target / "metadata.yaml").is_file():
            raise InputError(f"{target} is a folder that is no bag, so it is not replaced: choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
        yield Path(scratch)
        for name in names:
            if (folder / name).is_dir():
                shutil.move(folder / name, Path(scratch, f"{name}.replaced"))
            os.replace(Path(scratch, name), folder / name)
