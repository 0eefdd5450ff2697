"""The puzzles that come with msweep, besides Minesweeper."""
