"""Pictures and videos of models."""
