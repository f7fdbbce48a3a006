"""Long measurements, and the recipe of the default model. Run each as `python -m benchmarks.NAME DATA`."""

import pedbayes_ros  # noqa: F401 (before NumPy, so that BLAS keeps to one thread)
