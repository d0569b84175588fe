"""Each module here lists its comparisons in `JOBS`, and is found without being registered."""
