"""Grading the Minesweeper project of CS50's AI course: the classes Sentence and MinesweeperAI."""
