"""Identities: motion, appearance, association, and the life of an id."""
