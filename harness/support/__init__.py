"""Text, files, errors, the terminal and worker processes."""
