"""Drawn boards, painted defects and simulated captures."""
