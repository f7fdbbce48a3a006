"""The `pedbayes` command."""

import os

import pedbayes_ros.core.threads  # noqa: F401

# A damaged file is named in our own words. OpenCV reads these when it is imported.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")
