#!/bin/bash
# Installs what the build needs of Debian or Ubuntu, if any of it is missing. The argument is the Python to use.
set -e
headers='import ensurepip, os, sysconfig; assert os.path.exists(sysconfig.get_path("include") + "/Python.h")'
if ! { hash cmake g++ && "$1" -c "$headers"; } 2>/dev/null; then
  sudo=$([ "$UID" = 0 ] || echo sudo)
  $sudo apt-get update
  $sudo apt-get install -y cmake g++ python3-dev python3-venv
fi
