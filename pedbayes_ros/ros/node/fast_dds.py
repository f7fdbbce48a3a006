"""Gives Fast DDS shared memory that a killed reader cannot clog, unless the user has configured it.

Buffers that were sent to a dead reader stay in the writer's segment. In the default one of 512 kB they may leave no
hole for a frame's fragment, and frames then stop for good. config/fastdds_large_images.xml says why ours cannot fill.
"""

import contextlib
import fcntl
import os
import random
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory

PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
USERS_VARIABLES = (*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS", "FASTDDS_ENVIRONMENT_FILE", "ROS_DISCOVERY_SERVER")
USERS_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")  # in the working folder
SMALL_SEGMENT_BYTES = 3_000_000  # for a node that sends no frames: Docker gives all processes 64 MB together
DATA_PORT_OFFSETS = range(11, 131, 2)  # with up to 60 processes, each port stays within the domain's 250


@contextlib.contextmanager
def own_profile(sends_frames: bool) -> Iterator[None]:
    """For the time in which the nodes are made. Other middlewares do not read it."""
    if not (profile := profile_for(sends_frames)):
        yield
        return
    remove_dead_segments(Path("/dev/shm"))
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    is_version_3 = any(Path(prefix, "lib/libfastdds.so").exists() for prefix in prefixes)
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_text(profile)
        os.environ[PROFILE_VARIABLES[is_version_3]] = file.name
        try:
            yield
        finally:
            del os.environ[PROFILE_VARIABLES[is_version_3]]


def profile_for(sends_frames: bool) -> str:
    """Empty if the user has configured Fast DDS."""
    if any(map(os.environ.get, USERS_VARIABLES)) or any(map(os.path.exists, USERS_FILES)):
        return ""
    try:
        profile = Path(get_package_share_directory("pedbayes_ros"), "config/fastdds_large_images.xml").read_text()
    except PackageNotFoundError:
        return ""
    # Writers go on opening a killed reader's port, and may wreck it for a respawned node that takes the same one.
    profile = re.sub(r"(?<=<offsetd3>)\d+", str(random.choice(DATA_PORT_OFFSETS)), profile)
    if not sends_frames:
        profile = re.sub(r"(?<=<segment_size>)\d+", str(SMALL_SEGMENT_BYTES), profile)
    # Humble keeps to this machine by adding a transport for it, beside which ours for the network must not stand.
    if os.environ.get("ROS_DISTRO") == "humble" and os.environ.get("ROS_LOCALHOST_ONLY") == "1":
        profile = re.sub(r"<transport_id>network</transport_id>(?=\s*</userTransports>)", "", profile)
    return profile


def remove_dead_segments(folder: Path) -> None:
    """As `fastdds shm clean` does: a killed process leaves its buffers and ports behind, and nobody holds their locks.

    A writer that finds such a port tries to recover it, and may deadlock in that.
    """
    for lock in folder.glob("fast*s_*_el"):
        with contextlib.suppress(OSError), lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            Path(str(lock).removesuffix("_el")).unlink(missing_ok=True)
            lock.unlink()
