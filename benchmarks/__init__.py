"""Benchmarks that time morphpose and a peer (another implementation) in one run: `python -m benchmarks`."""
