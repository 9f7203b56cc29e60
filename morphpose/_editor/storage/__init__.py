"""Saving, exporting, and recovering unsaved work."""
