"""The model file: one `.npz` of plain arrays, with a format version and a record of its training."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError

FORMAT_VERSION = 1
MAX_MODEL_BYTES = 256 << 20  # unpacked
DEFAULT_MODEL = Path(__file__).parent.parent / "models" / "default.npz"
BEHIND_HOG, BEHIND_OTHERS = "behind_hog", "behind_others"


class Part(dict[str, Array]):
    """The arrays of one learnt component, by name."""

    def __missing__(self, name: str) -> Array:
        raise InputError(f"the model lacks the array {name!r}: it is damaged, or was not trained for this use")


@dataclass(frozen=True, eq=False)
class Model:
    """Arrays named `part/name`, and a record that holds the recipe and says what each part was trained on."""

    arrays: dict[str, Array] = field(default_factory=dict)
    record: dict[str, Any] = field(default_factory=dict)

    @property
    def recipe(self) -> str:
        return str(self.record.get("recipe", "default"))

    @property
    def networks(self) -> list[str]:
        return [name.partition("/")[0] for name in self.arrays if name.endswith("/prior_log_odds")]

    @staticmethod
    def network_name(detector: str) -> str:
        """The part that holds the rows' errors and the edges for this detector's candidates."""
        return BEHIND_HOG if detector == "hog" else BEHIND_OTHERS

    def part(self, name: str) -> Part:
        """The arrays under `name/`, without that prefix. Empty if the model has no such part."""
        return Part({key[len(name) + 1 :]: array for key, array in self.arrays.items() if key.startswith(name + "/")})

    def with_part(self, name: str, arrays: dict[str, Array], **record: Any) -> "Model":
        """A copy in which that part is replaced, and the record updated."""
        others = {key: array for key, array in self.arrays.items() if not key.startswith(name + "/")}
        return Model(others | {f"{name}/{key}": np.asarray(a) for key, a in arrays.items()}, self.record | record)

    def to_bytes(self) -> bytes:
        header: dict[str, Any] = {"format_version": FORMAT_VERSION, "record": json.dumps(self.record, sort_keys=True)}
        header["shapes"] = json.dumps({name: array.shape for name, array in self.arrays.items()})
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **header, **self.arrays)
        return buffer.getvalue()

    @classmethod
    def load(cls, path: str | Path | None = None) -> "Model":
        """The model in that file, or the default one. Nothing in the file is executed."""
        path = Path(path or DEFAULT_MODEL)
        try:
            with zipfile.ZipFile(path) as archive:
                size = sum(entry.file_size for entry in archive.infolist())
            if size > MAX_MODEL_BYTES:
                raise ValueError(f"it unpacks to {size >> 20} MB, and the limit is {MAX_MODEL_BYTES >> 20} MB")
            with np.load(path, allow_pickle=False) as file:
                arrays = dict(file)
            version = int(arrays.pop("format_version"))
            if version > FORMAT_VERSION:
                raise ValueError(f"its format {version} is from a newer release; this one reads {FORMAT_VERSION}")
            record = dict(json.loads(str(arrays.pop("record"))))
            for name, shape in dict(json.loads(str(arrays.pop("shapes")))).items():
                if name not in arrays or list(arrays[name].shape) != shape or not np.isfinite(arrays[name]).all():
                    raise ValueError(f"it is damaged: its array {name} is missing, of another shape, or not finite")
        except KeyError as missing:
            raise InputError(f"{path} is not a pedbayes model: it has no {missing}") from None
        except (OSError, ValueError, TypeError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"cannot use the model {path}: {error}") from None
        return cls(arrays, record)
