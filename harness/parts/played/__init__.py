"""A part in assembly that is played on a puzzle."""
