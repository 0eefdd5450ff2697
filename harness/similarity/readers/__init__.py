"""From source text to a graph of what the program computes, which is the same under most disguises."""
