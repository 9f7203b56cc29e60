"""`experiment`, the trials that it runs, and its results."""
