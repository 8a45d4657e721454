"""What `python -m benchmarks` times. Each module has a function `measure(work: Work) -> Iterator[Table]`."""
