"""All that knows of ROS, but for the nodes themselves."""
