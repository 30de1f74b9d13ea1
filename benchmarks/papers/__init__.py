"""The experiments of the two papers. Run them with `python -m benchmarks.papers`."""
