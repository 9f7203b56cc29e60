"""Stubs for part of morphpose._core."""
