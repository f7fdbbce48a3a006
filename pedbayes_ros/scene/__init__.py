"""The camera's motion, its mount, and the ground."""
