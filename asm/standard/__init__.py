"""Standard MIPS, as MARS and SPIM run it."""
