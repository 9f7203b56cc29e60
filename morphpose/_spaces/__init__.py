"""Pose spaces: keys on a pad, and the path from a point to a pose."""
