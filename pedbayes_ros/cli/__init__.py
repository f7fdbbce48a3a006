"""The `pedbayes` command."""

import pedbayes_ros.core.threads  # noqa: F401
