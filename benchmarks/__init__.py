"""Long measurements, and the recipe of the default model. Run each as `python -m benchmarks.NAME DATA`."""

import pedbayes_ros.core.threads  # noqa: F401
