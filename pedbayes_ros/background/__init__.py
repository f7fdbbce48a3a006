"""What moves before a static camera."""
