"""The messages of a ROS 1 or ROS 2 bag, also of one whose recorder was killed."""

import re
import shutil
import struct
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import yaml

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.files import alias, read_text, reading

SUFFIXES = {".bag", ".mcap", ".db3"}
STORAGE_SUFFIX = r"\.(?:db3|mcap)(?:\.zstd)?$"
MCAP_MAGIC, MCAP_RECORD = b"\x89MCAP0\r\n", struct.Struct("<BQ")
MCAP_FOOTER = MCAP_RECORD.pack(2, 20) + bytes(20)  # which says that there is no index
# The fields of our messages that never change. Humble's recorder does not store their definitions.
RELEASED_TYPES = {
    "DetectionArray": "std_msgs/Header header, uint8 status, Detection[] detections, Scene scene",
    "Evidence": "string name, float64 log_ratio",
    "Detection": "float64 left, float64 top, float64 width, float64 height, float64 head_sigma_px, "
    "float64 feet_sigma_px, bool truncated, float64 score, float64 probability, Evidence[] evidence, "
    "bool has_position, geometry_msgs/Point position, float64[9] position_covariance, uint64 id, "
    "float64 seconds_since_seen, bool has_velocity, geometry_msgs/Vector3 velocity, float64[9] velocity_covariance, "
    "float64[4] frame_box, uint64 chain, float64[] cues",
    "Scene": "uint64 epoch, float64 time_s, string detector, uint32 source_width, uint32 source_height, float64 scale, "
    "uint16 rotation_deg, bool calibrated, float64[4] fx_fy_cx_cy, string distortion_model, float64[] distortion, "
    "uint8 ground_source, float64[3] ground_plane, float64[9] ground_covariance, float64[4] motion, string[] cue_names",
}


def rosbags() -> Any:
    try:
        from rosbags.highlevel import AnyReader
        from rosbags.rosbag2 import Writer
        from rosbags.typesys import Stores, get_types_from_msg, get_typestore
    except ImportError:
        raise InputError("bags need the rosbags library: pip install rosbags") from None
    types = get_typestore(Stores.ROS2_JAZZY)
    for name, fields in RELEASED_TYPES.items():
        types.register(get_types_from_msg(fields.replace(", ", "\n"), f"pedbayes_ros/msg/{name}"))
    return SimpleNamespace(Reader=AnyReader, Writer=Writer, types=types)


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").exists() or bool(_storage_files(path))
    return path.suffix.lower() in SUFFIXES or path.name.endswith(".bag.active")


class Bag:
    def __init__(self, path: Path) -> None:
        if path.name.endswith(".bag.active"):
            raise InputError(f"{path} was never closed: mend it with `rosbag reindex`, and rename it to end in .bag")
        self.path, self._library = path, rosbags()
        self._scratch = tempfile.TemporaryDirectory()
        self._parts = [self._whole(part) for part in _parts(path)]
        self.types: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        for part in self._parts:
            with self._opened(part) as reader:
                for connection in (one for one in reader.connections if one.msgcount):
                    self.types[connection.topic] = connection.msgtype
                    self.counts[connection.topic] += connection.msgcount

    def topics_of(self, *kinds: str) -> list[str]:
        return sorted(topic for topic, kind in self.types.items() if kind in kinds)

    def messages(self, *topics: str | None) -> Iterator[tuple[int, Any]]:
        """Those of these topics in the order of their arrival, each with its time."""
        for part in self._parts if set(topics) & self.types.keys() else ():
            with self._opened(part) as reader:
                connections = [connection for connection in reader.connections if connection.topic in topics]
                for connection, arrival_ns, raw in reader.messages(connections) if connections else ():
                    yield arrival_ns, reader.deserialize(raw, connection.msgtype)

    @contextmanager
    def _opened(self, part: Path) -> Iterator[Any]:
        kind = "ROS 1 bag: `rosbag reindex` may mend it" if part.suffix == ".bag" else "whole ROS 2 bag"
        with reading(self.path, kind), self._library.Reader([part], default_typestore=self._library.types) as reader:
            yield reader

    def _whole(self, part: Path) -> Path:
        """An MCAP file that was never closed is read from a copy of its whole records, which is."""
        length = _unclosed_length(part) if part.suffix == ".mcap" and part.is_file() else None
        if length is None:
            return alias(part) if part.is_file() else _with_plain_names(part)
        print(f"{part} was never closed, so its last messages may be lost", file=sys.stderr)
        copy = Path(shutil.copyfile(part, Path(self._scratch.name, part.name)))
        with copy.open("r+b") as file:
            file.truncate(file.seek(length))
            file.write(MCAP_FOOTER + MCAP_MAGIC)
        return copy


def _storage_files(folder: Path) -> list[Path]:
    files = [file for file in folder.iterdir() if file.suffix in (".mcap", ".db3")]
    return sorted(files, key=lambda file: (len(file.name), file.name))


def _parts(path: Path) -> list[Path]:
    """A folder's files are read one by one if its metadata is missing, or is as Humble's `reindex` leaves it."""
    if not path.is_dir():
        return [path]
    metadata, files = path / "metadata.yaml", _storage_files(path)
    is_described = metadata.is_file() and re.search(r"storage_identifier: \W?\w", read_text(metadata))
    is_closed = not any(file.suffix == ".mcap" and _unclosed_length(file) for file in files)
    return files if files and not (is_described and is_closed) else [path]


def _with_plain_names(folder: Path) -> Path:
    """A folder of links to that bag's files, with its metadata changed to their names."""
    plain = alias(folder).parent
    with reading(folder / "metadata.yaml", "description of a bag"):
        metadata = yaml.safe_load(read_text(folder / "metadata.yaml"))
        names = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        for number, file in enumerate([folder / Path(name).name for name in names]):
            if not file.is_file():
                raise InputError(f"it lists {file.name}, which is missing")
            names[number] = alias(file).rename(plain / f"{number}{''.join(re.findall(STORAGE_SUFFIX, file.name))}").name
    (plain / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    return plain


def _unclosed_length(path: Path) -> int | None:
    """Of the whole records of an MCAP file that has no footer; else None."""
    size = path.stat().st_size
    with path.open("rb") as file:
        starts_well = file.read(len(MCAP_MAGIC)) == MCAP_MAGIC
        file.seek(max(size - len(MCAP_MAGIC), 0))
        if not starts_well or file.read() == MCAP_MAGIC:
            return None
        length = file.seek(len(MCAP_MAGIC))
        while len(head := file.read(MCAP_RECORD.size)) == MCAP_RECORD.size:
            kind, content = MCAP_RECORD.unpack(head)
            if kind in (0, 2) or file.tell() + content > size:
                break
            length = file.seek(content, 1)
    return length
