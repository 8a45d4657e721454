"""`python -m pcb_inspector` is the same as `pcb-inspector`."""

import sys

from pcb_inspector.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
