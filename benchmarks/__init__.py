"""The engine beside its peers: run `python -m benchmarks`."""
