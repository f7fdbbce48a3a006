"""Candidates: where a person might be."""
