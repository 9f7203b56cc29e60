"""Rigs, their poses, and poses over time."""
