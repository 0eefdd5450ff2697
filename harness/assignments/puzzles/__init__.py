"""Assembly as a kind of part, for any puzzle, and the puzzles that come with msweep."""
