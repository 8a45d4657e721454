"""What the tests, the benchmarks and the stress commands all put round the product: a line, an operator, inputs."""

import sys

PROGRAM = (sys.executable, "-m", "pcb_inspector")
