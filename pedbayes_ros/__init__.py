"""One ordinary camera as a people sensor for a robot."""

import os
from pkgutil import extend_path

__version__ = "0.1.0"

# A checkout must not hide the generated messages and compiled kernels of the installed package.
__path__ = extend_path(__path__, __name__)

# The matrices here are small, and five nodes share two cores: a BLAS thread pool would only spin. This takes effect if
# NumPy has not been imported yet, as in the package's own programs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Nor may PyTorch's threads spin while they wait: on a busy machine, training then takes ten times as long.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
