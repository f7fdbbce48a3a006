"""The detector's inputs: the camera, depth, tf and another detector."""
