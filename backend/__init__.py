"""The games: pure rules, with no files, processes or printing. Private: the public API is in `harness`."""
