"""ECE 2035's Minesweeper project: P1-1 in C or Python, and P1-2 in assembly."""
