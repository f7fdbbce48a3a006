"""Optical flow, and the rows of head and feet."""
