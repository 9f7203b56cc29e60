"""`check`, its report, and the checks that it runs, each of which yields findings."""
