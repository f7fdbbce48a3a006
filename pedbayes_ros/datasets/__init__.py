"""Readers of sequences, labels and calibrations, one for each format."""
