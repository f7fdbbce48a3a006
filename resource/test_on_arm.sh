#!/bin/bash
# Cross-builds the kernels for 64-bit ARM in the given folder, and runs their tests under qemu. For Debian on x86_64.
set -euo pipefail
root=$(realpath -m "$1") sudo=$([ "$UID" = 0 ] || echo sudo)
mkdir -p "$root" && touch "$root/COLCON_IGNORE"

if ! hash aarch64-linux-gnu-g++ qemu-aarch64-static 2>/dev/null; then
  $sudo apt-get update
  $sudo apt-get install -y --no-install-recommends g++-aarch64-linux-gnu qemu-user-static
fi

# Debian's Python for ARM is unpacked into the folder, with apt's state there too, so that the system stays as it is.
if [ ! -d "$root/usr/include" ]; then
  mkdir -p "$root"/apt/{lists,archives}/partial && touch "$root/apt/status"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root
       -o Dir::State="$root/apt" -o Dir::State::status="$root/apt/status" -o Dir::Cache="$root/apt")
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --no-install-recommends python3 libpython3-dev libstdc++6
  for package in "$root"/apt/archives/*.deb; do dpkg-deb -x "$package" "$root"; done
fi
python=$(realpath "$root/usr/bin/python3")
version=${python##*python}

if [ ! -d "$root/packages" ]; then
  .venv/bin/pip install -q --no-compile --target "$root/packages" --python-version "$version" --only-binary :all: \
    --platform manylinux2014_aarch64 --platform manylinux_2_28_aarch64 \
    numpy 'opencv-python-headless<5' pytest pyyaml scipy
fi

rm -rf "$root/src" && mkdir "$root/src" && cp -a pedbayes_ros config test pyproject.toml "$root/src"
find "$root/src" -name '*.so' -delete
ln -s "$PWD/.venv" "$root/src/.venv"  # for the tests' video
cmake -S . -B "$root/build" -DKERNELS_ONLY=ON -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
  -DCMAKE_CXX_FLAGS="-idirafter $root/usr/include" -DCMAKE_LIBRARY_OUTPUT_DIRECTORY="$root/src/pedbayes_ros" \
  -DPython3_EXECUTABLE="/usr/bin/python$version" \
  -DPython3_INCLUDE_DIR="$root/usr/include/python$version" -DPYTHON_MODULE_EXTENSION=.so \
  -Dpybind11_DIR="$(.venv/bin/python -m pybind11 --cmakedir)" -DPYBIND11_USE_CROSSCOMPILING=ON
cmake --build "$root/build" --parallel 2

cd "$root/src"
PYTHONPATH="$root/packages" qemu-aarch64-static -L "$root" "$python" -m pytest test/detection/test_kernels.py test/ism
