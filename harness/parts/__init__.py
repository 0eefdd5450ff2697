"""The types of part that any assignment can use."""
