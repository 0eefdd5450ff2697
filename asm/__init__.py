"""Dialects of MIPS assembly, and the machine that runs them. Private: the public API is in `harness`."""
