"""Gives Fast DDS shared memory that a killed reader cannot clog, unless the user has configured it.

Buffers that were sent to a dead reader stay in the writer's segment. In the default one of 512 kB they may leave no
hole for a frame's fragment, and frames then stop for good. config/fastdds_large_images.xml says why ours cannot fill.
"""

import os
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory

PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
USERS_VARIABLES = (*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS", "FASTDDS_ENVIRONMENT_FILE", "ROS_DISCOVERY_SERVER")
USERS_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")  # in the working folder


def use_own_profile() -> None:
    """Before `rclpy.init`. Other middlewares do not read it."""
    if any(map(os.environ.get, USERS_VARIABLES)) or any(map(os.path.exists, USERS_FILES)):
        return
    try:
        folder = Path(get_package_share_directory("pedbayes_ros")) / "config"
    except PackageNotFoundError:
        return
    # Humble keeps to this machine by adding a transport for it, beside which ours for the network must not stand.
    is_confined = os.environ.get("ROS_DISTRO") == "humble" and os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    profile = folder / ("fastdds_localhost.xml" if is_confined else "fastdds_large_images.xml")
    is_version_3 = any(Path(prefix, "lib/libfastdds.so").exists() for prefix in _prefixes())
    os.environ[PROFILE_VARIABLES[1 if is_version_3 else 0]] = str(profile)


def _prefixes() -> list[str]:
    return os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
