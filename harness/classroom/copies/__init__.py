"""The search for copied programs in a class."""
