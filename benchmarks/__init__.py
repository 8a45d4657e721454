"""What is too slow or too noisy for a test; see docs/measurements.md.

`python -m benchmarks` times every feature. `python -m benchmarks.NAME` runs a study, such as `drawn` or `table6`.
"""
