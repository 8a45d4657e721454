"""What is too slow or too noisy for a test. `python -m benchmarks` times every feature; see docs/measurements.md."""
