"""Conversions to and from messages."""
