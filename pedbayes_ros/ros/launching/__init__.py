"""Starting the graph, with `ros2 launch` or without."""
