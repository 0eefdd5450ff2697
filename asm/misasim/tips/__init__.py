"""Tips for a statement that does not assemble, in words or as code."""
