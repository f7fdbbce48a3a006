"""One ordinary camera as a people sensor for a robot. Some releases of ament replace this file with an empty one."""

from pkgutil import extend_path

# A checkout must not hide the generated messages and compiled kernels of the installed package.
__path__ = extend_path(__path__, __name__)
