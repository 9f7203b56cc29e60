"""Helpers that know nothing of animation."""
