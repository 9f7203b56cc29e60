"""The checks that `check` runs. Each yields findings."""
