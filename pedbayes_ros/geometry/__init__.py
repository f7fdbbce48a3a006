"""Camera, ground and metric position."""
