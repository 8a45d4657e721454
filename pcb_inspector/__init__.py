"""PCB Inspector: optical inspection of circuit boards, taught from good boards alone."""
