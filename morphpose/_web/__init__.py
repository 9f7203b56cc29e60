"""The WebGL page and the notebook widget."""
