"""Everybody whom HOG misses: the near network."""
