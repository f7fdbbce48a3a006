"""Implicit Shape Models, general and of one person (Seemann et al.)."""
