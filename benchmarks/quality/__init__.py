"""How good the built-in reader is, on real abstracts. Run as `python -m benchmarks.quality`."""
