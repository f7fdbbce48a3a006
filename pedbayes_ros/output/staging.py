"""Output appears whole or not at all, and replaces nothing unasked."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pedbayes_ros.core.errors import InputError

PARTIAL = "PARTIAL.txt"  # among results that were cut short


@contextmanager
def staged(folder: Path, names: list[str], overwrite: bool) -> Iterator[Path]:
    """A scratch folder in which to write some of `names`. They move into `folder` only if the block ends well.

    The others are then removed from it, as they would be stale. What is marked as partial never replaces whole
    results, and goes into a folder beside them.
    """
    for name in names:
        target = folder / name
        if target.exists() and not overwrite:
            raise InputError(f"{target} exists: choose another --out, or pass --overwrite")
        if target.is_dir() and not (target / "metadata.yaml").is_file():
            raise InputError(f"{target} is a folder that is no bag, so it is not replaced: choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
        yield Path(scratch)
        if Path(scratch, PARTIAL).exists():
            folder = folder_for_partial(folder, names)
        if not folder.exists():
            shutil.copymode(folder.parent, scratch)
            os.rename(scratch, folder)  # a full disk has no room for another folder
            return
        for name in names:
            if (folder / name).is_dir():
                shutil.move(folder / name, Path(scratch, f"{name}.replaced"))
            if Path(scratch, name).exists():
                os.replace(Path(scratch, name), folder / name)
            else:
                (folder / name).unlink(missing_ok=True)


def folder_for_partial(folder: Path, names: list[str]) -> Path:
    has_whole_results = any((folder / name).exists() for name in names) and not (folder / PARTIAL).exists()
    return folder / "partial" if has_whole_results else folder
