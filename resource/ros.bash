# Makes a shell use the ROS 2 wheels in this virtual environment, and the package built on them.
. "$(dirname "${BASH_SOURCE[0]}")/bin/activate"
export AMENT_PREFIX_PATH="$VIRTUAL_ENV" CMAKE_PREFIX_PATH="$VIRTUAL_ENV" ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
unset PYTHONPATH
if [ -f "$VIRTUAL_ENV/install/local_setup.bash" ]; then . "$VIRTUAL_ENV/install/local_setup.bash"; fi
