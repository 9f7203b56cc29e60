"""Structure-aware fuzzers for the Python code that reads models, morph tables and projects."""
