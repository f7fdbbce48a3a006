"""Our programs import this before NumPy, whose thread pools read their settings once."""

import os

# The matrices here are small, and five nodes share two cores: a BLAS thread pool would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Nor may PyTorch's threads spin while they wait: on a busy machine, training then takes ten times as long.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
