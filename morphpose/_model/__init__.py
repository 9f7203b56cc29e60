"""The `Model` class, and building one from arrays."""
