"""Teaches the second look."""
