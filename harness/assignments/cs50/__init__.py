"""Grading the Minesweeper project of CS50's AI course: the classes Sentence and MinesweeperAI."""

# The rows of the score.
SENTENCE, KNOWLEDGE, INFERENCE, MOVES = "sentence", "knowledge", "inference", "moves"
