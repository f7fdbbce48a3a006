"""Teaches the near network."""
