"""A user's files: how a fault in one is told, and how its name is kept from libraries that would interpret it."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from pedbayes_ros.core.errors import InputError


@contextmanager
def reading(path: Path | str, kind: str) -> Iterator[None]:
    """Whatever goes wrong becomes one line that names the file. A parser's own words are left out, but for the line."""
    try:
        yield
    except InputError as error:
        raise error if str(path) in str(error) else InputError(f"{path}: {error}") from None
    except Exception as error:  # each parser and decompressor fails in its own way
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        if isinstance(error, KeyError):
            raise InputError(f"{path} is no {kind}: it lacks {error}") from None
        line = re.search(r"\bline:? +(\d+)", str(error))
        raise InputError(f"{path} is damaged{f' near line {line[1]}' if line else ''}, or is no {kind}") from None


def read_text(path: Path) -> str:
    with reading(path, "UTF-8 text: save it as UTF-8"):
        return path.read_text(encoding="utf-8-sig")


def alias(path: Path) -> Path:
    """A link to it. SQLite would read `?`, `#` and `%` in its own name as a URI, and FFmpeg a colon as a protocol."""
    link = Path(tempfile.mkdtemp(dir=_links().name), "file" + re.sub(r"[^.\w]", "", path.suffix, flags=re.ASCII))
    link.symlink_to(path.absolute())
    return link


@cache
def _links() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="pedbayes-")
