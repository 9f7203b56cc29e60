"""`compare`, the metrics that it computes for each scheme, and its report."""
