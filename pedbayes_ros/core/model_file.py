"""The model file: one `.npz` of plain arrays, with a format version."""

import dataclasses
import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import reading
from pedbayes_ros.core.migration import migrated
from pedbayes_ros.core.model import Model
from pedbayes_ros.core.model_shapes import damage

FORMAT_VERSION = 3
MAX_MODEL_BYTES = 256 << 20  # unpacked
DEFAULT_MODEL = Path(__file__).parent.parent / "models" / "default.npz"


def model_bytes(model: Model) -> bytes:
    entries: dict[str, Any] = {"format_version": FORMAT_VERSION, "record": json.dumps(model.record, sort_keys=True)}
    entries["shapes"] = json.dumps({name: array.shape for name, array in model.arrays.items()})
    entries |= model.arrays
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **entries)
    return buffer.getvalue()


def load_model(path: str | Path | None = None) -> Model:
    """The model in that file, or the default one. Nothing in the file is executed."""
    version, model = _read(Path(path or DEFAULT_MODEL).expanduser())
    if version < FORMAT_VERSION:
        model = migrated(model, version, load_model())
        model = dataclasses.replace(model, notes=tuple(f"the model {path} {note}" for note in model.notes))
    if cause := damage(model):
        raise InputError(f"the model {path} is damaged: {cause}")
    return model


def _read(path: Path) -> tuple[int, Model]:
    with reading(path, "pedbayes model"):
        with zipfile.ZipFile(path) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        if size > MAX_MODEL_BYTES:
            raise InputError(f"it unpacks to {size >> 20} MB, and the limit is {MAX_MODEL_BYTES >> 20} MB")
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        version = int(arrays.pop("format_version"))
        if version > FORMAT_VERSION:
            raise InputError(f"its format {version} is from a newer release; this one reads {FORMAT_VERSION}")
        record = dict(json.loads(str(arrays.pop("record"))))
        for name, shape in dict(json.loads(str(arrays.pop("shapes")))).items():
            if name not in arrays or list(arrays[name].shape) != shape or not np.isfinite(arrays[name]).all():
                raise InputError(f"it is damaged: its array {name} is missing, of another shape, or not finite")
    return version, Model(arrays, record)
