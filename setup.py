"""For pip: the core, its kernels and the `pedbayes` command, with no ROS. colcon runs CMakeLists.txt itself."""

import subprocess
import sys
from pathlib import Path

import pybind11
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildKernels(build_ext):
    def build_extensions(self) -> None:
        options = {
            "KERNELS_ONLY": "ON",
            "Python3_EXECUTABLE": sys.executable,
            "pybind11_DIR": pybind11.get_cmake_dir(),
            "CMAKE_LIBRARY_OUTPUT_DIRECTORY": Path(self.get_ext_fullpath(self.extensions[0].name)).resolve().parent,
        }
        definitions = [f"-D{name}={value}" for name, value in options.items()]
        subprocess.run(["cmake", "-S", ".", "-B", self.build_temp, *definitions], check=True)
        subprocess.run(["cmake", "--build", self.build_temp], check=True)


setup(ext_modules=[Extension("pedbayes_ros._kernels", [])], cmdclass={"build_ext": BuildKernels})
