"""One file a node."""

import pedbayes_ros.core.threads  # noqa: F401
