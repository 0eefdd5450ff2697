"""Ready autograders for platforms, and the copy of msweep that students may have."""
