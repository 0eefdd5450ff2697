"""Ordinary Minesweeper: boards from files, the arena and hints."""
