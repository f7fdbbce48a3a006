"""The ROS 2 nodes: the only code that imports ROS. Each converts, calls its stage, and publishes."""
