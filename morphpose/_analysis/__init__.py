"""Measuring schemes and checking assets."""
