"""Structure-aware fuzzers for the glTF, COLLADA and project readers."""
