"""Upright people: HOG proposes, and the second look judges."""
